// Repairs to the HLFIR that Flang's lowering gives, before its OpenMP passes verify it.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::fortran {

/// Makes updates again of the directives that `separateMotionClauses` wrote for a named mapper.
void restoreUpdates(mlir::ModuleOp module);

/// Describes the arrays that a `loop` reduces before the `teams` region around it, and not within.
/// Flang moves such a reduction to the region, and leaves its descriptor behind.
void hoistReducedDescriptors(mlir::ModuleOp module);

/// Gives each array or allocatable with a user's reduction a recipe of its own, which applies the
/// user's to each element, as OpenMP defines it. Flang passes its descriptor to the scalar one.
void extendUserReductions(mlir::ModuleOp module);

/// Lets a target region call an internal procedure. Flang passes it the addresses of its host's
/// variables in a tuple from outside the region. The region gets a tuple of its own, with its own
/// variables. Fails if the procedure may use one that the region does not have.
mlir::LogicalResult rebuildHostTuples(mlir::ModuleOp module);

} // namespace ompjit::fortran
