#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// For a variant whose address slots lead to disjoint memory: marks as `noalias` those through
/// which no other thread's writes can become visible. That frees loads to move, and lets a GPU read
/// through its read-only cache.
///
/// With `usesScopes`, alias scopes keep apart the accesses through the other slots. They say
/// nothing of barriers and calls, nor of an access that cannot be traced to its slot.
void markDisjointAddresses(llvm::Function &entry, bool usesScopes);

} // namespace ompjit::lowering
