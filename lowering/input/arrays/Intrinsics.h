#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Says how `CSHIFT`, `EOSHIFT` and small `MATMUL`s compute one element, so that they need no
/// temporary in a larger expression. A product adds its terms in the order that Flang's does.
///
///   hlfir.cshift %a, %s     =>     hlfir.elemental { a(i + s > n ? i + s - n : i + s) }
void expandIntrinsics(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
