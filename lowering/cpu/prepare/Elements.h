#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Keeps an element that a marked iteration changes several times, on some paths, in a register
/// until the iteration ends. LLVM may not add a store, and a load after a masked store stalls.
///
///   b(i) = 0                                    t = 0
///   for k: if (c(k)) b(i) += a(i + k)    =>     for k: if (c(k)) t += a(i + k)
///                                               b(i) = t
///
/// That is sound as every iteration stores the element anyway, no other access of the iteration can
/// reach it, and no other iteration may. Tells whether it changed anything. The new variables are
/// left on the stack.
bool keepElementsInRegisters(llvm::Function &function);

} // namespace ompjit::lowering::cpu
