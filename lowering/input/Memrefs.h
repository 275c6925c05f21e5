// Uses of memrefs that upstream's conversion refuses, or leaves to a runtime library.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Turns each copy that is not one `memcpy` into loops, which a kernel can run.
///
///   memref.copy %a, %b    =>    scf.for %i ... { %b[%i, ...] = %a[%i, ...] }
void expandMemrefCopies(mlir::ModuleOp module);

/// Where an `omp` op wants the address of a variable and has a memref, gives it the address of the
/// first element. A region that receives the variable gets a memref back.
///
///   omp.atomic.write %m = %v : memref<i32>    =>    omp.atomic.write %address = %v : !llvm.ptr
mlir::LogicalResult addressMemrefOperands(mlir::ModuleOp module);

} // namespace ompjit::lowering
