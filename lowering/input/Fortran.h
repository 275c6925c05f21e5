#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Converts HLFIR and FIR to the `llvm` dialect, as `flang -O2` does. The level is fixed: it is
/// what turns array intrinsics and assignments into loops, which kernels need.
mlir::LogicalResult convertFortran(mlir::ModuleOp module);

} // namespace ompjit::lowering
