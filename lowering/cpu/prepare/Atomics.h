#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Gathers a loop's relaxed atomic additions in a cache of the thread's own, so that memory sees
/// one for each address and not one for each iteration.
///
///   for i:                          for i: if the line of address(i) is not in the cache: claim it
///     atomic *address(i) += x  =>          sum[address(i)] += x
///                                   for each sum that is not zero: atomic *its address += sum
///
/// Nothing in the loop may observe the sums or synchronise. Integers then add up to the same in any
/// order. Reals do not, so in a loop that must keep its order the cache also adds each term to what
/// memory held, and stores the result if no other thread has changed the element meanwhile. If one
/// has, the program cannot know the order anyway.
///
/// The first step makes the caches and tags the additions, which stay single instructions that the
/// vectoriser can copy. The second replaces them, and makes a load and a store of each update by
/// a thread that has no other to fear.
void planAtomicCaches(llvm::Function &function);
void cacheAtomics(llvm::Function &function);

} // namespace ompjit::lowering::cpu
