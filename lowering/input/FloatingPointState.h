#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// The first operation by which a program reads the floating-point flags, turns halting on or sets
/// the rounding mode. Without one, it cannot tell which exceptions its code raises.
mlir::Operation *findFloatingPointWatcher(mlir::ModuleOp module);

} // namespace ompjit::lowering
