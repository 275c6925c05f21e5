#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Replaces the calls of the runtime that Flang makes, for arrays of numbers, for `SPREAD`, `PACK`,
/// `FINDLOC` in a vector, `TRANSFER` of a scalar, and for a constructor of known size that has
/// arrays among its items.
///
///   call Spread(%result, %a, 2, %n)     =>     hlfir.elemental (i, j) { a(i) }
void expandRuntimeCalls(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
