#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Fuses the products and sums that the input lets contract, and forbids any other contraction.
///
///   fadd contract (fmul contract %a, %b), %c    =>    llvm.fmuladd(%a, %b, %c)
///
/// Runs before anything that depends on the variant, so that all variants round alike.
void decideContraction(llvm::Module &module);

} // namespace ompjit::lowering
