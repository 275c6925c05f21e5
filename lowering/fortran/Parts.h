#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::fortran {

/// Deals the procedures of a large module out to several, which can be converted apart and then
/// linked, as if they came from several files. Gives none for a small one, which stays whole.
///
///   func @f { call @g }              func @f { call @g }     func @g {...}      global @x {...}
///   func @g { address_of @x }   =>   func private @g         global @x
///   global @x {...}
///
/// A local symbol stays with its users. Names alone decide the rest, so that an edit leaves the
/// other parts as they were. What remains of `module` is of no use.
std::vector<mlir::OwningOpRef<mlir::ModuleOp>> splitIntoParts(mlir::ModuleOp module);

} // namespace ompjit::fortran
