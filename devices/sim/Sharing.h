// Shows a kernel's legal accesses to the checks for races and stale copies.
#pragma once

#include "devices/sim/Grid.h"

namespace ompjit::devices::sim {

/// Whether another thread or the host could reach a range, and a check is on that cares. `block`
/// has it, or is null.
inline bool isShared(Grid &grid, const Block *block, const void *address, uint64_t bytes) {
  if (block)
    return grid.findsRaces || !block->copies.empty();
  return grid.shape.reachesHost && bytes && !grid.thread->ownsStack(address, bytes);
}

// These are for the running thread's accesses to such ranges. They may end the launch.

void noteRead(Grid &grid, const Check &check, Block *block, const void *address, uint64_t bytes);
/// `isSilent` says that the write changes nothing.
void noteWrite(Grid &grid, const Check &check, Block *block, const void *address, uint64_t bytes,
               bool isSilent);
void noteUpdate(Grid &grid, const Check &check, Block *block, const void *address, uint64_t bytes);

/// `flags` are `abi::sim::PrivatisedFlag`s.
void notePrivatised(Grid &grid, const Check &check, uint64_t flags);

} // namespace ompjit::devices::sim
