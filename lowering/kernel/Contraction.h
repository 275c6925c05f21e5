#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Fuses the products and sums that the input lets contract, and forbids any other contraction.
///
///   fadd contract (fmul contract %a, %b), %c    =>    llvm.fma(%a, %b, %c)
///
/// Runs before anything that depends on the variant, and on host code too, so that all forms of a
/// loop round alike. Nothing is fused unless the processor `canFuse`.
void decideContraction(llvm::Module &module, bool canFuse);

} // namespace ompjit::lowering
