#pragma once

#include "lowering/cpu/plan/Turns.h"
#include "lowering/cpu/widen/Widen.h"
#include "lowering/support/Choices.h"

namespace ompjit::lowering::cpu {

/// The best way to give one marked loop the lanes.
struct Candidate {
  LaneNeeds needs;
  LanePlan plan;
  double cost; ///< Of one run of the loop.
};

/// Nothing if the loop cannot run in lanes. Without `choices`, it is the cost model's plan.
std::optional<Candidate> planLanes(llvm::Loop &loop, const Processor &processor, Analyses &analyses,
                                   Choices *choices = nullptr);

/// The headers of the loops of a nest that should get the lanes. None of them is inside another.
llvm::SmallVector<llvm::BasicBlock *> chooseLoops(llvm::Loop &nest, const Processor &processor,
                                                  Analyses &analyses, const TurnCosts &turns,
                                                  Choices &choices);

} // namespace ompjit::lowering::cpu
