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
/// Nothing in the loop may observe the sums or synchronise. The additions stay single instructions
/// while `meanwhile` runs, which may copy them.
void combineAtomics(llvm::Function &function, llvm::function_ref<void()> meanwhile);

} // namespace ompjit::lowering::cpu
