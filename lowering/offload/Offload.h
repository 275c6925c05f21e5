// The steps that turn offloading constructs into kernels, sites and calls of the engine.
#pragma once

#include "abi/Program.h"

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Runs on each source before it is converted to `llvm`, while memrefs and Flang's boxes still have
/// their types. Mends Flang's maps, makes maps of memrefs convertible, and notes on the ops what
/// conversion would forget.
mlir::LogicalResult prepareMaps(mlir::ModuleOp module);

/// Runs on the linked `omp` + `llvm` module. Fills in the program's kernels and sites, and leaves
/// no `target`, data, map or mapper op behind.
mlir::LogicalResult lowerOffloading(mlir::ModuleOp module, Program &program);

} // namespace ompjit::lowering
