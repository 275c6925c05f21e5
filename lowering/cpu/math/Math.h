// Math functions in loops that may get lanes. A call there becomes a call of
// `ompjit.math.NAME.TYPE`, which LLVM can neither fold nor rewrite. Whatever its width in the end,
// scalar included, it is computed by one routine, so its result does not depend on how the loop was
// vectorised.
#pragma once

#include "lowering/cpu/analysis/Processor.h"

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering::cpu {

/// Claims the calls whose arguments can change from one iteration to the next. The others
/// stay with the C library, as those that specialisation folds do.
void claimMathCalls(llvm::Function &function, const Processor &processor);

bool isMathCall(const llvm::CallInst &call);
/// The function's name for doubles in C.
llvm::StringRef mathName(const llvm::CallInst &call);
/// The arguments and the result have one type: a float, a double or a vector of either.
llvm::Value *createMathCall(llvm::IRBuilderBase &builder, llvm::StringRef name,
                            llvm::ArrayRef<llvm::Value *> arguments);

/// Replaces the claimed calls by their routines.
void lowerMathCalls(llvm::Module &module, const Processor &processor);

} // namespace ompjit::lowering::cpu
