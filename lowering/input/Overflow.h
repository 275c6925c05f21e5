#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Takes `nsw` from each sum whose constants could overflow if they were added up first.
///
///   (huge - i) + 600    =>    (huge + 600) - i
///
/// MLIR's canonicaliser does that in wrapping arithmetic, which gives the right value, but keeps
/// the flag, which is then false. An index that is later extended to 64 bits would be off by 2^32.
void dropFragileOverflowFlags(mlir::ModuleOp module);

} // namespace ompjit::lowering
