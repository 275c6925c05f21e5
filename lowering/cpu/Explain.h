// What `ompjit explain` says of a CPU's loops.
#pragma once

#include "lowering/cpu/widen/Widen.h"

namespace ompjit::lowering::cpu {

/// Runs `change`, and remarks on the loops that it has unrolled away.
void explainUnrolling(llvm::Module &module, llvm::function_ref<void()> change);

/// Says of each loop but those with the `chosen` headers why it gets no lanes of its own.
void explainChoice(llvm::ArrayRef<llvm::BasicBlock *> chosen, Analyses &analyses);

void explainLanes(const llvm::Loop &loop, const LaneNeeds &needs, const LanePlan &plan);

/// Remarks on each loop that LLVM's vectoriser has just made, and tells the most lanes of any.
unsigned explainLlvmLanes(llvm::Module &module);

} // namespace ompjit::lowering::cpu
