// Adding parameters to a function.
#pragma once

#include "llvm/IR/Instructions.h"

namespace ompjit::lowering {

/// Moves the name, body and attributes of `function` to a new one that has more parameters. The old
/// one stays behind, as a declaration, for its users to be redirected.
llvm::Function *addParameters(llvm::Function &function, llvm::ArrayRef<llvm::Type *> before,
                              llvm::ArrayRef<llvm::Type *> after);

/// Replaces `call` with a call of `callee` that has more arguments.
llvm::CallInst *addArguments(llvm::CallInst &call, llvm::Function &callee,
                             llvm::ArrayRef<llvm::Value *> before,
                             llvm::ArrayRef<llvm::Value *> after);

} // namespace ompjit::lowering
