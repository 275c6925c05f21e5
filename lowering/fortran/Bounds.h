#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::fortran {

/// Stops the program at a subscript, or an end of a section, that is outside its array.
///
///   x = a(i)    =>    if (i < lbound(a, 1)) <fatal error>
///                     if (i > ubound(a, 1)) <fatal error>
///                     x = a(i)
///
/// The error is the one of Flang's own run-time checks, which every device can report.
void checkSubscripts(mlir::ModuleOp module);

} // namespace ompjit::fortran
