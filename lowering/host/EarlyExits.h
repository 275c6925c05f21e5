#pragma once

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace ompjit::lowering {

/// Frees, before each of `exits`, what `function` would have freed on its ordinary way out: the
/// blocks that it both allocates and frees, and its Fortran variables' allocatables.
///
///   %p = malloc                       %p = malloc; %live = %p
///   if (cancelled) return      =>     if (cancelled) { free(%live); return }
///   free(%p)                          free(%p); %live = null
void releaseLocals(mlir::LLVM::LLVMFuncOp function, llvm::ArrayRef<mlir::Operation *> exits);

} // namespace ompjit::lowering
