#pragma once

#include "lowering/cpu/analysis/CountedLoop.h"
#include "lowering/cpu/analysis/Privates.h"

namespace ompjit::lowering::cpu {

/// What a loop needs in order to run in lanes.
struct LaneNeeds {
  llvm::SmallVector<PrivateArray, 1> privateArrays;
  /// The fewest accumulators of any reduction that it carries, which caps its lanes; 0 for none.
  unsigned accumulators = 0;
};

/// Whether the vectoriser can express a marked loop, which its facts already allow to have lanes.
/// If not, it gives nothing, and the reason in `why`.
std::optional<LaneNeeds> checkLanes(const CountedLoop &counted, Analyses &analyses,
                                    Refusal *why = nullptr);

/// Whether an instruction has an effect that each lane must have in turn, even if all are alike.
bool runsPerLane(const llvm::Instruction &instruction);

/// Whether a call of this kind works lane by lane on vectors.
bool hasVectorForm(const llvm::CallInst &call);

} // namespace ompjit::lowering::cpu
