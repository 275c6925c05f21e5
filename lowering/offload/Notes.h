// What `prepareMaps` notes on an `omp.map.info`, since conversion to `llvm` would forget it.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// The variable is a descriptor that the compiler made for this map, and no other code knows it.
constexpr llvm::StringLiteral temporaryNote = "ompjit.temporary";
/// The variable may be absent: its address is then null, or its temporary descriptor unwritten.
constexpr llvm::StringLiteral optionalNote = "ompjit.optional";
/// The variable is a memref's descriptor. The note is the type of its elements.
constexpr llvm::StringLiteral memrefNote = "ompjit.memref";

/// Part of the name of each mapper that applies unless a clause names another.
constexpr llvm::StringLiteral defaultMapperSuffix = "_omp_default_mapper";

// The steps of `prepareMaps`.
void completeDeepCopies(mlir::ModuleOp module);
void prepareFortranMaps(mlir::ModuleOp module);
mlir::LogicalResult prepareMemrefMaps(mlir::ModuleOp module);

} // namespace ompjit::lowering
