#pragma once

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Applies the clauses of a nest's wrappers, and leaves at most `wsloop` and `simd` round one loop.
///
///   omp.distribute { omp.wsloop { loop } }    =>    for (this team's chunks) omp.wsloop { chunk }
///
/// A loop with a scan, or with dependences between its iterations, is run by one thread.
void mendLoop(mlir::omp::LoopNestOp nest, bool canReduceUpstream);

///   omp.taskloop { loop }    =>    omp.taskgroup { for (chunks) omp.task { chunk } }
void splitIntoTasks(mlir::omp::TaskloopOp taskloop);

} // namespace ompjit::lowering
