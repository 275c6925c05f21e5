// The words for a kernel's illegal accesses.
#pragma once

#include "devices/sim/Grid.h"

namespace ompjit::devices::sim {

std::string countBytes(uint64_t bytes);
/// "read of 4 bytes"
std::string describe(Access::Kind access, uint64_t bytes);
std::string describe(const Block &block);

/// "`what` past the end of `range`", for an access that misses a range of `size` bytes.
Error missError(const std::string &what, int64_t offset, uint64_t size, const std::string &range);

bool isInHostMemory(Grid &grid, const void *address);
/// Says what is at an address that the running thread may not access.
Error explainAccess(Grid &grid, Access::Kind access, const void *address, uint64_t bytes);

/// The variable at `offset` in a team's memory, or null.
const abi::sim::TeamVariable *findTeamVariable(const Check &check, uint64_t offset);

UnwrittenSource unwrittenSource(const Block &block);
/// The state for what `check` copies from bytes of `block` that nothing has touched.
Block::State blameBlock(Grid &grid, const Check *check, const Block &block, const void *address);
/// The state for a value that was read at `origin`, and that `check` stores.
Block::State blameUnwritten(Grid &grid, const Check *check, abi::sim::Origin origin);
Error explainUnwritten(Grid &grid, abi::sim::Origin origin);

} // namespace ompjit::devices::sim
