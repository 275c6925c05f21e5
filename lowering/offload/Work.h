#pragma once

#include "abi/Kernel.h"

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Sums up a kernel's module, so that a launch can tell whether it has little to do.
Work measureWork(mlir::ModuleOp module);

} // namespace ompjit::lowering
