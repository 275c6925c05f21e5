#pragma once

#include "lowering/cpu/analysis/Processor.h"
#include "lowering/cpu/analysis/Vectorisable.h"

namespace ompjit::lowering::cpu {

/// How one loop is to run in lanes.
struct LanePlan {
  unsigned lanes = 0;     ///< In the main loop, which needs no mask. 0 for no such loop.
  unsigned tailLanes = 0; ///< In the masked loop that does the rest. 0 if nothing is left.
  /// A contiguous access, made in every iteration, that a masked start brings onto a register
  /// boundary.
  llvm::Instruction *aligned = nullptr;
  /// If `aligned` is a store that may bypass the cache: the bytes that an iteration touches.
  unsigned streamedBytes = 0;
  /// What one thread must touch in one run of the nest for it to do so.
  uint64_t streamsFrom = 0;
  /// The marked loops around it that store each element once and read none, from the inside out.
  llvm::SmallVector<CountedLoop, 2> streamedRows;
};

/// Replaces a marked loop by vector loops.
///
///   for i in [begin, end)            for (i = begin; i + N <= end; i += N)
///     body(i)                =>        body(i .. i + N)
///                                    for (; i < end; i += T)
///                                      body(i .. i + T) where the index < end
///
/// No scalar copy remains, so the tail computes just what the main loop would have.
void widenLoop(const CountedLoop &counted, const LaneNeeds &needs, const LanePlan &plan,
               const Processor &processor, Analyses &analyses);

/// Whether an address can be computed before the loop, given the index.
bool followsFromIndex(llvm::Value *address, const CountedLoop &counted);

} // namespace ompjit::lowering::cpu
