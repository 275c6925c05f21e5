#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Puts a call of `sim`'s checker, with the source line, before each access to memory that is not
/// plainly the thread's own. Runs after SROA and before any pass that could speculate a load.
void insertSimChecks(llvm::Module &module);

} // namespace ompjit::lowering
