#pragma once

#include "lowering/cpu/analysis/Processor.h"

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Gives SIMD lanes to the marked loops that gain most from them, after reordering and blocking
/// their nests. Loops must be rotated and in LCSSA form, and there must be no switches.
void vectorise(llvm::Function &function, const Processor &processor);

} // namespace ompjit::lowering::cpu
