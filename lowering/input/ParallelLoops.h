#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Shares each outermost `scf.parallel` and `scf.forall` among a team of threads.
///
///   %r = scf.parallel ... init(%v) {        store %v, %total
///     scf.reduce(%x) { combine }      =>    omp.parallel { omp.wsloop reduction(@combine %total) {
///   }                                         omp.loop_nest { %mine = combine(%mine, %x) } } }
///                                           %r = load %total
///
/// A combiner without a known identity reduces pairs of a value and a flag that says there is one.
/// A loop stays sequential inside another parallel loop, or if a combiner uses a run-time value
/// from outside it.
void shareParallelLoops(mlir::ModuleOp module);

} // namespace ompjit::lowering
