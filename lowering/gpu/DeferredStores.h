#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// Stores an element once where a branch or a loop after its first store may change it. A GPU
/// writes through its first cache, so every store is traffic.
///
///   p.x = u; p.y = v                         t = v
///   if (v < 0) p.y = -v            =>        if (v < 0) t = -v
///                                            p.x = u; p.y = t
///
/// That is sound as the thread stores the element anyway, and meets nothing on the way that could
/// show it to another thread or under another name. Tells whether it changed anything. The new
/// variables are left on the stack.
bool deferStores(llvm::Function &function);

} // namespace ompjit::lowering
