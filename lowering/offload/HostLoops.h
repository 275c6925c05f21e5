#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Makes kernels for `cpu` of the host's parallel loops that gain from SIMD lanes and cannot tell.
///
///   omp.parallel {                   omp.target if(false) {
///     omp.wsloop { body }      =>      omp.teams num_teams(omp_get_max_threads()) thread_limit(1)
///     {
///   }                                    omp.parallel { omp.distribute { omp.wsloop { body } } }
///
/// The loop must have no clause but `private` and `reduction`, call nothing, and reach its arrays
/// through addresses that it captures: behind a descriptor their strides would stay unknown. The
/// host keeps its own copy for small trip counts.
void runHostLoopsAsKernels(mlir::ModuleOp module);

} // namespace ompjit::lowering
