// The routines behind the math functions on a CPU. They are SLEEF's, in the forms that are within
// 1 ulp and give the same bits for a scalar as in any lane of any vector.
#pragma once

#include "lowering/cpu/analysis/Processor.h"

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering::cpu {

/// Computes the function that C calls `name` for doubles, of floats, doubles or vectors of either.
/// It may split the block before `at`.
llvm::Value *computeMath(llvm::Instruction &at, llvm::StringRef name,
                         llvm::ArrayRef<llvm::Value *> arguments, const Processor &processor);

/// Declares a function of `arguments` values of `type` that only computes another.
llvm::Function *declarePure(llvm::Module &module, const llvm::Twine &name, llvm::Type *type,
                            unsigned arguments);

/// "v8f64" for eight doubles, and "v1f32" for a float.
std::string typeSuffix(llvm::Type *type);

} // namespace ompjit::lowering::cpu
