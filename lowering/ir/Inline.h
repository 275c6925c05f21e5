#pragma once

#include "llvm/IR/InstrTypes.h"

namespace ompjit::lowering {

/// Inlines `calls`, and then the calls that they bring with them, as long as `isWanted` accepts the
/// callee. It goes breadth first, leaves recursion alone, and adds at most `budget` instructions.
void inlineWithinBudget(llvm::ArrayRef<llvm::CallBase *> calls, size_t budget,
                        llvm::function_ref<bool(llvm::Function &)> isWanted);

} // namespace ompjit::lowering
