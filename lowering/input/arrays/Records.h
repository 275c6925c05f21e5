#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Assigns a plain record a component at a time, if it has records or long arrays in it. Flang
/// calls its runtime for the first kind, and copies the bytes of the second, which lanes do slowly.
/// Runs once every expression has memory.
///
///   a = b     =>     a%position = b%position; a%mass = b%mass
void splitRecordAssignments(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
