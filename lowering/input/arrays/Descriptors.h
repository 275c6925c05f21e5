#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Tells LLVM that the descriptor of an assumed-shape dummy can always be read, which holds unless
/// the dummy is optional. Its address and strides can then leave a loop that uses the array only
/// under a condition, as `WHERE` does.
void markDescriptorsReadable(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
