// No hardware adds to a complex number atomically, but it adds to each part.
//
//   omp.atomic.update %z { %z + %v }    =>    omp.atomic.update %z.re { %z.re + %v.re }
//                                             omp.atomic.update %z.im { %z.im + %v.im }
//
// Relaxed sums commute, so the end result is the same. But a read, write, capture or other update
// could come between the two halves. So the sums of a type are split only if they are all the
// atomics of that type that must exclude one another.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// For every type whose atomics are all sums, in the whole program.
void splitComplexSumsOfProgram(mlir::ModuleOp module);

/// Likewise in one kernel, for numbers of more than 64 bits. OpenMP makes those atomic only within
/// a contention group, so other kernels do not count.
void splitComplexSumsOfKernel(mlir::ModuleOp module);

} // namespace ompjit::lowering
