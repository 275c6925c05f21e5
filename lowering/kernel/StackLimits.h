// What a GPU thread's stack cannot hold.
#pragma once

#include "llvm/IR/Instructions.h"

namespace ompjit::lowering {

/// Whether `variable` is large, or sized at run time.
bool isOversized(const llvm::AllocaInst &variable);

/// Whether threads read one another's private variables, as `copyprivate` makes them.
bool sharesPrivateVariables(const llvm::Module &module);

/// Whether a variable of `function` may move to the heap, for which it needs a context.
bool maySpill(const llvm::Function &function, bool sharesStacks);

} // namespace ompjit::lowering
