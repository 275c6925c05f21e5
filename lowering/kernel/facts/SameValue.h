#pragma once

#include "lowering/kernel/facts/Accesses.h"

namespace ompjit::lowering::facts {

/// Whether two values are computed alike from the same things. Flang computes each mention of
/// `h(k)` anew, from a fresh copy of the descriptor.
bool isSameValue(mlir::Value one, mlir::Value other, const PointsTo &pointsTo);

} // namespace ompjit::lowering::facts
