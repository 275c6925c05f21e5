#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Turns each `WHERE`, `FORALL` and assignment through a vector subscript into one nest of loops.
/// See Nest.h for why that is sound. Flang lowers those that do need temporaries.
///
///   where (a > 0)                  do i
///     b = 1 / a                      if (a(i) > 0) then b(i) = 1 / a(i)
///   elsewhere             =>         else a(i) = 0
///     a = 0
void lowerMaskedAssignments(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
