#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Makes the alias tags in each target region say only whether an access is to data or to a
/// descriptor. Flang takes a region's variables for allocations of its own, and so claims that a
/// pointer cannot lead to its target. A launch finds out which arrays really are apart.
void coarsenTargetAliasTags(mlir::ModuleOp module);

} // namespace ompjit::lowering
