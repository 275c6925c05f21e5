// SLEEF's routines, in the forms that are within 1 ulp and give the same bits for a scalar as in
// any lane of any vector. They serve the rarer functions, and processors without fused
// instructions.
#pragma once

#include "lowering/cpu/analysis/Processor.h"

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering::cpu {

/// Computes the function that C calls `name` for doubles, of floats, doubles or vectors of either.
/// It may split the block before `at`.
llvm::Value *callSleef(llvm::Instruction &at, llvm::StringRef name,
                       llvm::ArrayRef<llvm::Value *> arguments, const Processor &processor);

/// Whether math routines fuse products and sums. SLEEF's that do also need AVX2.
bool fuses(const Processor &processor);

} // namespace ompjit::lowering::cpu
