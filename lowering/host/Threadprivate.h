#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Gives each threadprivate variable that the program defines a thread-local twin.
///
///   omp.threadprivate @x    =>    on the initial thread ? @x : @x.local
///
/// libomp's own table is keyed by address and keeps pointers into the program, so it would outlive
/// an unloaded one.
void makeThreadLocal(mlir::ModuleOp module);

} // namespace ompjit::lowering
