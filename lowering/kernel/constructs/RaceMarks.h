// Tells the race detector of `sim` what lowering would hide from it. For any other target these do
// nothing.
#pragma once

#include "lowering/kernel/constructs/Schedules.h"

namespace ompjit::lowering::constructs {

/// Goes before each iteration of a shared loop. If the facts let any thread have it, the detector
/// takes it for a thread of its own. So it also finds a race between two that one thread runs.
void markIteration(State &state, Builder &builder, const IterationSpace &space);
void markLoopEnd(State &state, Builder &builder, const IterationSpace &space);

/// Marks the loop's assignments to a shared scalar that is about to be given a copy in each thread.
void markPrivatised(State &state, mlir::omp::LoopNestOp nest, mlir::LLVM::AllocaOp variable);

/// Does so for the scalars of the target that a `distribute` loop assigns, since each team has
/// made those for itself.
void markTeamScalars(State &state, mlir::omp::LoopNestOp nest, const IterationSpace &space);

} // namespace ompjit::lowering::constructs
