// The part of libm that every target has.
#pragma once

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

struct MathFunction {
  llvm::StringRef name; ///< Of the form for `double`.
  bool isFloat;
};

/// What `function` is, if it declares a real function of libm that all GPU libraries provide.
std::optional<MathFunction> findMathFunction(const llvm::Function &function);

/// Whether `call` is of such a function, or of an intrinsic that becomes one on a GPU.
bool isMathRoutine(const llvm::CallInst &call);

/// Replaces each math intrinsic that a GPU has no exact instruction for, and `frem`, by calls of
/// libm on scalars; and each call of libm that it has one for by the intrinsic.
void callMathByName(llvm::Module &module);

/// Replaces the intrinsics that would become calls of the host's runtime with calls that the device
/// library can take: `llvm.trap`, and `llvm.powi` of a variable.
void exposeRuntimeCalls(llvm::Module &module);

} // namespace ompjit::lowering
