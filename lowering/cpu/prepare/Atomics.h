#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Gathers a loop's relaxed atomic additions in a small cache of the thread's own, so that memory
/// sees one for each address and not one for each iteration.
///
///   for i:                          for i: slot = cache[address(i)]
///     atomic *address(i) += x  =>     if it holds another address: atomic *slot.address +=
///     slot.sum
///                                     slot.sum += x
///                                   for each slot in use: atomic *slot.address += slot.sum
///
/// Nothing in the loop may observe the sums or synchronise. Integers then add up to the same in any
/// order. Reals do not, so theirs are gathered only in a loop whose iterations may run in any
/// order.
///
/// The first step makes the caches and tags the additions, which stay single instructions that the
/// vectoriser can copy. The second replaces them.
void planAtomicCaches(llvm::Function &function);
void cacheAtomics(llvm::Function &function);

} // namespace ompjit::lowering::cpu
