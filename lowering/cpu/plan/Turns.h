// Lanes for ordinary loops that have recurrences, at which the lanes take turns.
#pragma once

#include "lowering/cpu/analysis/Processor.h"
#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// By header, what one run of a loop would cost with lanes.
using TurnCosts = llvm::DenseMap<llvm::BasicBlock *, double>;

/// Tries `prepareTurns` on a copy of the function, since it stands in the way of lanes for the
/// loops around.
TurnCosts weighTurns(llvm::Function &function, const Processor &processor, Analyses &analyses);

/// Outlines the recurrences of each of these loops. Marks and counts those whose iterations are
/// then proved independent.
void prepareTurns(llvm::Function &function, llvm::ArrayRef<llvm::BasicBlock *> headers);

} // namespace ompjit::lowering::cpu
