#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Takes the address of each global or function that has a slot from the context, and turns each
/// indirect call into a choice among direct ones.
///
///   call %p(%x)    =>    if (%p == <host address of @f>) call @f(%x)
///                        else if ... else <call %p on a CPU, a fault on a GPU>
///
/// The entry function gets a `markers::addressTable`.
mlir::LogicalResult lowerAddresses(mlir::ModuleOp module, bool gpu);

} // namespace ompjit::lowering
