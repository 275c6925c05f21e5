// The part of libm that every target has.
#pragma once

#include "abi/LibraryFunctions.h"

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

/// The table's entry for a call of libm or of an intrinsic, if its arguments and result are all
/// floats or all doubles. Otherwise that of an unknown function.
const abi::LibraryFunction &realFunctionOf(const llvm::CallInst &call);

/// Keeps LLVM from computing a math function in any other way than the target's routine does.
///
///   llvm.exp(%x)          =>    call @exp(%x) nobuiltin
///   llvm.pow(%x, 2.0)     =>    fmul %x, %x
///   llvm.powi(%x, 3)      =>    fmul %x, (fmul %x, %x)
///   llvm.powi(-1.0, %n)   =>    select (trunc %n), -1.0, 1.0
///
/// LLVM would fold a call with the compiler's libm, or rewrite it, once an argument is a constant.
/// Which arguments are differs between variants, and between host code and a kernel. This runs
/// before any value is propagated, so its own rewrites see only the constants that all of them
/// have.
void pinMath(llvm::Module &module);

/// Four times the exponent of a call of `pow`, if `pinMath` saw that this is a small integer. All
/// variants then know it, and so may all use a cheaper routine.
std::optional<int> pinnedQuarters(const llvm::CallInst &call);

/// Replaces each math intrinsic that a GPU has no exact instruction for, and `frem`, by calls of
/// libm on scalars; and each call of libm that it has one for by the intrinsic.
void callMathByName(llvm::Module &module);

/// Replaces the intrinsics that would become calls of the host's runtime with calls that the device
/// library can take: `llvm.trap`, and `llvm.powi` of a variable. Conversions between reals and
/// integers of 128 bits become plain code.
void exposeRuntimeCalls(llvm::Module &module);

} // namespace ompjit::lowering
