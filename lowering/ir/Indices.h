#pragma once

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// Does 32-bit index arithmetic in 64 bits wherever it is known not to wrap, so that the stride of
/// an address needs no test at run time.
///
///   sext(add nsw (trunc nsw %i), %k)    =>    add nsw %i, (sext %k)
///
/// That is sound as long as each `nsw` is true; input/Overflow.h removes those that might not be.
/// With `evolution`, the ranges of the operands count as knowledge too.
void extendIndices(llvm::Function &function, llvm::ScalarEvolution *evolution = nullptr);

} // namespace ompjit::lowering
