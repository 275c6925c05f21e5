#pragma once

#include "lowering/cpu/analysis/CountedLoop.h"
#include "lowering/ir/OwnMemory.h"

namespace ompjit::lowering::cpu {

/// A stack array that each iteration uses as scratch, so that each lane needs a copy.
struct PrivateArray {
  llvm::AllocaInst *memory;
  int64_t elementSize;
  llvm::SmallVector<llvm::Instruction *> accesses;
};

/// What a loop needs in order to run in lanes.
struct LaneNeeds {
  llvm::SmallVector<PrivateArray, 1> privateArrays;
  /// The fewest accumulators of any reduction that it carries, which caps its lanes; 0 for none.
  unsigned accumulators = 0;
};

/// Nothing if the iterations of a marked loop cannot run in lockstep.
std::optional<LaneNeeds> checkLanes(const CountedLoop &counted, Analyses &analyses);

/// Whether an instruction has an effect that each lane must have in turn, even if all are alike.
bool runsPerLane(const llvm::Instruction &instruction);

/// Whether a call of this kind works lane by lane on vectors.
bool hasVectorForm(const llvm::CallInst &call);

} // namespace ompjit::lowering::cpu
