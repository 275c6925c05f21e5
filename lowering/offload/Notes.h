// What `prepareMaps` notes on an `omp.map.info`, since conversion to `llvm` would forget it.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

// The steps of `prepareMaps`.
void completeDeepCopies(mlir::ModuleOp module);
void prepareFortranMaps(mlir::ModuleOp module);
mlir::LogicalResult prepareMemrefMaps(mlir::ModuleOp module);

} // namespace ompjit::lowering
