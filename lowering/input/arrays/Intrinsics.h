#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Says how `CSHIFT`, `EOSHIFT` and small `MATMUL`s compute one element, so that they need no
/// temporary in a larger expression. A product adds its terms in the order that Flang's does.
///
///   hlfir.cshift %a, %s     =>     hlfir.elemental { a(i + s > n ? i + s - n : i + s) }
///
/// `MAXVAL` and `MINVAL` of reals first look for the best number in any order, which a vector can
/// do. Only a negative zero, a NaN or an empty array could make that wrong, and those get the plain
/// loop. A `SUM` of reals adds zeros for what its mask leaves out, if those elements are harmless.
void expandIntrinsics(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
