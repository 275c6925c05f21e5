#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Converts every op but those of `omp` to the `llvm` dialect, also inside `omp` regions. Runs only
/// the conversions of the dialects that the module uses.
mlir::LogicalResult convertToLlvm(mlir::ModuleOp module);

} // namespace ompjit::lowering
