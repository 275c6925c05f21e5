#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::fortran {

/// Gives each target region its own copy of the constants that it uses from outside.
///
///   %w = hlfir.declare @weights              omp.target {
///   omp.target { use(%w) }           =>        %w = hlfir.declare @weights
///                                              use(%w) }
///
/// Flang declares a named constant array once in a procedure, and maps only variables. The copied
/// ops have no effect and read no memory, so they give the same values anywhere.
void copyConstantsIntoRegions(mlir::ModuleOp module);

} // namespace ompjit::fortran
