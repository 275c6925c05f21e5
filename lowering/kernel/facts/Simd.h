#pragma once

#include "lowering/kernel/facts/State.h"

namespace ompjit::lowering::facts {

/// Whether the iterations of a `simd` loop may run in lanes, with no proof that they never meet.
///
/// The directive promises that there is no backward dependence, but a forward one must be kept:
///
///   a(i) = ...                  b(i) = a(i + 1)
///   b(i) = a(i - 1)             a(i) = ...
///
/// The optimiser does not keep the order of statements, only that of a value before its uses. So
/// each array may have one store, and every load of it must feed that store. The other loops are
/// left to be proved independent like any ordinary loop.
Verdict allowsLockstep(SharedLoop loop, const Reductions &reductions, const Context &context);

} // namespace ompjit::lowering::facts
