// The steps that give loops SIMD lanes, in their order.
#pragma once

#include "lowering/cpu/analysis/Processor.h"
#include "lowering/support/Choices.h"

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Keeps LLVM from unrolling a marked loop that has enough iterations for lanes.
void protectMarkedLoops(llvm::Function &function);

/// Brings each marked loop into the form of a `CountedLoop`. Loops must be rotated and in LCSSA
/// form, and there must be no switches.
void countLoops(llvm::Function &function);

/// Reorders each nest of counted loops so that the innermost one walks along memory. That is sound
/// as each loop's iterations are independent for all iterations of the other.
void interchangeLoops(llvm::Function &function, Choices choices);

/// Gives lanes to the counted loops that gain most from them, after blocking their nests. Tells the
/// most lanes that any got.
unsigned vectorise(llvm::Function &function, const Processor &processor, Choices choices);

} // namespace ompjit::lowering::cpu
