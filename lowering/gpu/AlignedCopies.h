#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Gives each copy of a Fortran descriptor, or of a `firstprivate` record, its alignment. Flang
/// leaves that out, and a GPU would read the descriptor of a record's component byte by byte.
///
///   memcpy(%descriptor, %component, 48)    =>    memcpy(align 8 %descriptor, align 8 %component,
///   48)
void alignCopies(mlir::ModuleOp module);

} // namespace ompjit::lowering
