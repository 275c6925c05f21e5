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
///
/// Where the user has not asked for checks, they are lenient with two idioms of old programs. A
/// last extent of 1 on a dummy argument, a Cray pointee or a variable in a common block stands for
/// `*`. And an argument may be the element just past the end, as the start of an empty array.
void checkSubscripts(mlir::ModuleOp module, bool isLenient);

} // namespace ompjit::fortran
