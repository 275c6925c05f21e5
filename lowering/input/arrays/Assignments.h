#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Turns array assignments of numbers and plain records into loops, with a temporary only where the
/// sides do overlap and no order of the loops will do. See Nest.h for why that is sound.
///
///   a(2:n) = a(1:n-1)    =>    do i = n, 2, -1: a(i) = a(i-1)
///   p(:) = q(:) + 1      =>    if (p and q are apart) do i: p(i) = q(i) + 1; else use a temporary
///   t = a; b = t * t     =>    do i: t(i) = a(i); b(i) = t(i) * t(i)
///
/// An allocatable on the left is first given the right shape.
void lowerAssignments(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
