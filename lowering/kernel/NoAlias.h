#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// For a variant whose address slots lead to disjoint memory: marks as `noalias` those through
/// which no other thread's writes can become visible. That frees loads to move, and lets a GPU read
/// through its read-only cache.
void markDisjointAddresses(llvm::Function &entry);

} // namespace ompjit::lowering
