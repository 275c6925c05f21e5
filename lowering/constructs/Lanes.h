// Telling the CPU optimiser which loops may run as SIMD lanes. cpu/Markers.h gives the terms.
#pragma once

#include "lowering/constructs/Reductions.h"
#include "lowering/constructs/Schedules.h"

namespace ompjit::lowering::constructs {

/// The value for `IterationSpace::independentIn`. Call it before the clauses are lowered.
std::optional<unsigned> findIndependence(State &state, mlir::omp::LoopNestOp nest,
                                         const IterationSpace &space);

/// The reductions by value, of the nest's wrappers and of the constructs around them, that only the
/// running thread accumulates in and that the nest's body uses.
llvm::SmallVector<ReductionItem> findAccumulators(mlir::omp::LoopNestOp nest);

/// Emits `loop` between the markers that let each accumulator have a copy for each lane.
void withLaneAccumulators(State &state, Builder &builder,
                          llvm::ArrayRef<ReductionItem> accumulators,
                          llvm::function_ref<void()> loop);

} // namespace ompjit::lowering::constructs
