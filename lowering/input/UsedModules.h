#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Drops what a `use` brings and nothing needs. Flang declares every variable and named constant of
/// a module in each procedure that can see it: 400 for `use mpi`.
///
///   fir.global @x : i32
///   %a = fir.address_of @x        =>    (nothing)
///   %unused = hlfir.declare %a
///
/// Type tables become discardable, as they are unless Flang leaves each to one file.
void trimGlobals(mlir::ModuleOp module);

} // namespace ompjit::lowering
