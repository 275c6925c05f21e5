// Lets a CPU's lanes each have a copy of a reduction variable. ir/Markers.h gives the terms.
#pragma once

#include "lowering/ir/LoopMarkers.h"
#include "lowering/kernel/constructs/Reductions.h"
#include "lowering/kernel/constructs/Schedules.h"

namespace ompjit::lowering::constructs {

/// The reductions of values and small arrays, of the nest's wrappers and of the constructs around
/// them, that only the running thread accumulates in and that the nest's body uses.
llvm::SmallVector<ReductionItem> findAccumulators(mlir::omp::LoopNestOp nest,
                                                  const IterationSpace &space);

/// Emits `loop` between the markers that let each accumulator have a copy for each lane.
void withLaneAccumulators(State &state, Builder &builder,
                          llvm::ArrayRef<ReductionItem> accumulators,
                          llvm::function_ref<void()> loop,
                          llvm::StringRef start = markers::reductionStart);

/// Does the same for the long, ordinary loops in the nest's body that accumulate. Their lanes are
/// often the contiguous ones.
void markInnerAccumulation(State &state, mlir::omp::LoopNestOp nest,
                           llvm::ArrayRef<ReductionItem> accumulators);

} // namespace ompjit::lowering::constructs
