#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Asks LLVM to unroll the short loops that walk over small private arrays, whole nests at a time
/// and past its usual limits. The elements then become scalars, and so registers.
///
///   for m in 1..3: for n in m..3: t(m, n) = ...    =>    t11 = ...; t12 = ...; ...; t33 = ...
///
/// Tells whether it asked for any.
bool markSmallLoops(llvm::Function &function);

} // namespace ompjit::lowering::cpu
