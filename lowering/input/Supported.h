#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Refuses, at its location, `omp` + `llvm` that verifies but has no meaning or no lowering. The
/// passes after it rely on what it checks. What only a device cannot do is refused with its kernel.
mlir::LogicalResult checkSupported(mlir::ModuleOp module);

} // namespace ompjit::lowering
