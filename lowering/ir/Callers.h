#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// The functions that hold an instruction which `isWanted`, and all that lead to those by direct
/// calls.
llvm::SetVector<llvm::Function *>
findFunctionsReaching(llvm::Module &module,
                      llvm::function_ref<bool(const llvm::Instruction &)> isWanted);

/// The function that `instruction` calls directly, or null.
llvm::Function *calleeOf(const llvm::Instruction &instruction);

} // namespace ompjit::lowering
