// The C library takes the few arguments that a fast routine does not cover.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering::cpu {

/// `result`, but in the lanes where `isWrong` holds, what the function `name` of libm gives. That
/// is one for doubles or long doubles. The block is split before `at`, for a branch that is seldom
/// taken.
llvm::Value *recomputeWithLibm(llvm::Instruction &at, llvm::Value *isWrong, llvm::Value *result,
                               llvm::StringRef name, llvm::ArrayRef<llvm::Value *> arguments);

/// Declares a function of `arguments` values of `type` that only computes another.
llvm::Function *declarePure(llvm::Module &module, const llvm::Twine &name, llvm::Type *type,
                            unsigned arguments);

/// "v8f64" for eight doubles, and "v1f32" for a float.
std::string typeSuffix(llvm::Type *type);

} // namespace ompjit::lowering::cpu
