#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Makes kernels for `cpu` of the host's parallel regions that gain from specialisation and SIMD
/// lanes, and cannot tell.
///
///                                   if (the loops are large)
///   omp.parallel { loops }    =>      omp.target if(false) { omp.parallel { loops } }
///                                   else omp.parallel { loops }
///
/// A region may hold worksharing loops, barriers, `single` and atomic updates. It may call the
/// module's own functions, math and the heap, and nothing that could reach libomp. The launch asks
/// libomp's control variables, so the kernel gets the threads that the region would have had.
void runHostLoopsAsKernels(mlir::ModuleOp module);

} // namespace ompjit::lowering
