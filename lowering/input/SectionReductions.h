#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Keeps the reduction of an array section away from the rest of the array, which may not be on the
/// device, or may belong to another thread. Flang reduces the whole array, and does not say which
/// section the clause named. Runs on HLFIR.
///
///   combiner { out(i) = out(i) + in(i) }    =>    combiner { if (in(i) /= 0) out(i) = ... }
///
/// Sound because an element of a copy that nothing updated holds the operator's identity, and to
/// combine that changes nothing. Only Fortran's own operators are known to have one.
void spareUnreducedElements(mlir::ModuleOp module);

} // namespace ompjit::lowering
