// `ompjit.copy_index(i, n)` is `i % n`, where `i` counts the iterations of the enclosing loop from
// zero and `n` is a power of two. It picks an iteration's copy of private data. No more than `n`
// lanes run that loop, from a multiple of their number, so their copies lie side by side.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering::cpu {

llvm::Instruction *createCopyIndex(llvm::IRBuilderBase &builder, llvm::Value *iteration,
                                   unsigned count);

/// `n` if `value` is a copy index, else 0.
unsigned copyCount(const llvm::Value &value);

/// Replaces the indices that no vector loop has consumed by their arithmetic.
void lowerCopyIndices(llvm::Module &module);

} // namespace ompjit::lowering::cpu
