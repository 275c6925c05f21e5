// Estimates in cycles of a recent out-of-order core. Only their ratios matter.
#pragma once

#include "lowering/cpu/analysis/Processor.h"
#include "lowering/cpu/analysis/Shapes.h"

namespace ompjit::lowering::cpu {

/// The number of iterations if it is known, else a guess.
double expectedTrips(const llvm::Loop &loop, Analyses &analyses);

/// One run of a loop without lanes, given the cost of one run of each loop directly inside it.
double scalarCost(llvm::Loop &loop, Analyses &analyses,
                  llvm::function_ref<double(llvm::Loop &)> innerCost);

/// What the lanes' copies of private arrays mean for a loop's instructions.
struct PrivateCosts {
  PrivateCosts(llvm::ArrayRef<PrivateArray> arrays, const Shapes &shapes, Analyses &analyses);

  uint64_t bytes = 0; ///< Of one lane's copies, or a guess.
  llvm::SmallPtrSet<const llvm::Instruction *, 32> accesses;
  llvm::SmallPtrSet<const llvm::Instruction *, 4> removed; ///< Allocations and releases.
  /// The accesses that choose among a few elements, with the number of those.
  llvm::DenseMap<const llvm::Instruction *, unsigned> choices;
};

/// One pass through the body, inner loops included, with this many lanes.
double vectorCost(const Shapes &shapes, const PrivateCosts &privates, unsigned lanes, bool masked,
                  const Processor &processor, Analyses &analyses);

} // namespace ompjit::lowering::cpu
