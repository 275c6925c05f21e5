// What `prepareMaps` notes on an `omp.map.info`, since conversion to `llvm` would forget it.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Part of the name of each mapper that applies unless a clause names another.
constexpr llvm::StringLiteral defaultMapperSuffix = "_omp_default_mapper";

// The steps of `prepareMaps`.
void completeDeepCopies(mlir::ModuleOp module);
void prepareFortranMaps(mlir::ModuleOp module);
mlir::LogicalResult prepareMemrefMaps(mlir::ModuleOp module);

} // namespace ompjit::lowering
