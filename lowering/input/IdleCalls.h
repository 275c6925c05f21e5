#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// The descriptor of what `op` gives its default values, if it is the runtime's call for that.
mlir::Value initialisedBy(mlir::Operation *op);

/// Erases calls that set the default values of a derived type that has none, or whose constructor
/// sets all its components. Flang makes one for every function result and constructor, and it would
/// keep the value in memory and its loop without lanes.
void dropIdleInitialisation(mlir::ModuleOp module);

} // namespace ompjit::lowering
