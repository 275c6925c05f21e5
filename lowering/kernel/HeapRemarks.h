#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Remarks on each block that a kernel still takes from the heap, with the likely reason.
void explainHeapUse(llvm::Module &module);

} // namespace ompjit::lowering
