#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::fortran {

/// Makes an atomic update of each atomic write that `expandAtomicComparisons` has left.
void completeAtomicComparisons(mlir::ModuleOp module);

} // namespace ompjit::fortran
