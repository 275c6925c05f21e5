// Math functions on a CPU. A call becomes a call of `ompjit.math.NAME.TYPE`, which LLVM can neither
// fold nor rewrite, and which may then be given lanes:
//
//   call double @exp(%x)    =>    @ompjit.math.exp.v1f64(%x)    =>    @ompjit.math.exp.v8f64(%xs)
//
// Every call is claimed, in kernels and in host code, and the routines of Routines.h give the same
// bits at every width. So a result depends on nothing but the arguments.
#pragma once

#include "lowering/cpu/analysis/Processor.h"

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering::cpu {

/// Leaves alone a function whose exceptions are constrained: only libm raises the right ones.
void claimMathCalls(llvm::Function &function);

/// Tells LLVM's own vectorisers that the claimed calls have vector forms.
void offerVectorMath(llvm::Module &module, const Processor &processor);

bool isMathCall(const llvm::CallInst &call);
/// The function's name for doubles in C.
llvm::StringRef mathName(const llvm::CallInst &call);
/// The arguments and the result have one type: a float, a double or a vector of either.
llvm::Value *createMathCall(llvm::IRBuilderBase &builder, llvm::StringRef name,
                            llvm::ArrayRef<llvm::Value *> arguments);

/// Replaces the claimed calls by their routines. It runs last, so that the other passes do not
/// spend time on those.
void lowerMathCalls(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace ompjit::lowering::cpu
