#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Passes an array to a procedure that wants it contiguous by a test of its strides and two loops,
/// in place of three calls of the runtime. A variant that knows the strides keeps only one side.
///
///   %c = hlfir.copy_in %a            if (a is not contiguous) t = a
///   call f(%c)                 =>    call f(a or t)
///   hlfir.copy_out to %a             if (a is not contiguous) a = t
void lowerCopiesIn(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
