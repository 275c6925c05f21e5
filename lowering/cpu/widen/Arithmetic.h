// Operations that x86 has no vector instruction for, and that LLVM would do one lane at a time.
#pragma once

#include "lowering/cpu/analysis/Processor.h"
#include "lowering/cpu/widen/Emitter.h"

namespace ompjit::lowering::cpu {

bool isSignedDivision(const llvm::Instruction &instruction);

/// An integer quotient or remainder, exact, by way of doubles. `mask` is null for all lanes.
llvm::Value *divideLanes(llvm::IRBuilderBase &builder, llvm::BinaryOperator &division,
                         llvm::Value *dividend, llvm::Value *divisor, llvm::Value *mask,
                         const Processor &processor);

/// `llvm.powi`, with the products in the order of the scalar routine. The exponent is a vector, or
/// one integer for all lanes.
llvm::Value *raiseLanes(Emitter &emitter, llvm::Value *base, llvm::Value *exponent,
                        llvm::Value *mask);

/// Moves the clamps of Fortran's INT, which is `llvm.fptosi.sat`, behind a branch that is seldom
/// taken. Runs on scalars and vectors alike, once the loops have their lanes.
void speedUpConversions(llvm::Function &function);

} // namespace ompjit::lowering::cpu
