#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::fortran {

/// Flang gives the reductions and locals of `do concurrent` the same symbols as those of OpenMP.
/// Where the two meet, it also defines one of them again at each use. This renames the former, and
/// drops the repeats.
void separateConcurrentRecipes(mlir::ModuleOp module);

} // namespace ompjit::fortran
