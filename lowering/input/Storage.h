#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Settles where variables live, so that no later pass meets these forms.
///
///   omp.private : ptr init { yield alloca T }    =>    omp.private : T init { yield %storage }
///   omp.allocate_dir (%v) align(64)              =>    %v's alloca or global has alignment 64
///
/// The first is how older releases privatise. A task would find that alloca on its creator's stack.
mlir::LogicalResult settleStorage(mlir::ModuleOp module);

} // namespace ompjit::lowering
