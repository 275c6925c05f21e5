#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Frees the allocatable components of private records, which Flang's privatisers leak. Runs on
/// HLFIR.
///
///   omp.private @p : !fir.type<T> init { ... }    =>    ... dealloc { Destroy(embox %copy) }
void releasePrivateComponents(mlir::ModuleOp module);

} // namespace ompjit::lowering
