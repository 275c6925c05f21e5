// The run-time tables of derived types, in HLFIR for which Flang has left each to the file that
// defines its type.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::fortran {

/// Whether every table that `module` may need is in it, or is sure to come with a module of the
/// program, as those in the working folder are. A kind of a parameterised type, or a type within an
/// interface, comes with none.
bool hasAllTypeTables(mlir::ModuleOp module);

} // namespace ompjit::fortran
