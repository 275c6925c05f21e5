// Rearrangements of several vectors of one type, as shuffles of two at a time. The back end does
// worse with one long shuffle, and takes a vector whose length is no power of two apart.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering::cpu {

/// A shuffle of the concatenation of `sources`, as long as one of them unless there is only one.
llvm::Value *pick(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> sources,
                  llvm::ArrayRef<int> positions);

/// Of a power of two of vectors:   x0 y0 x1 y1 | x2 y2 x3 y3    =>    x0 x1 x2 x3 | y0 y1 y2 y3
llvm::SmallVector<llvm::Value *> unzip(llvm::IRBuilderBase &builder,
                                       llvm::SmallVector<llvm::Value *> vectors);
/// The other way.
llvm::SmallVector<llvm::Value *> zipUp(llvm::IRBuilderBase &builder,
                                       llvm::SmallVector<llvm::Value *> vectors);

} // namespace ompjit::lowering::cpu
