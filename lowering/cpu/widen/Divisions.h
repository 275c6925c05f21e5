#pragma once

#include "lowering/cpu/analysis/Processor.h"

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Where a vector loop waits for the divider, gives some divisions by an unchanging value to the
/// multipliers.
///
///   x / d    =>    r = 1 / d before the loop;  q = x * r;  q - (q * d - x) * r, fused twice
///
/// That is the correctly rounded quotient, and so has the same bits, if nothing leaves the range
/// (Brisebarre, Muller and Raina, "Accelerating Correctly Rounded Floating-Point Division when the
/// Divisor Is Known in Advance"). If anything might, the vector is divided after all.
void relieveDivider(llvm::Function &function, const Processor &processor);

} // namespace ompjit::lowering::cpu
