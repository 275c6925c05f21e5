#include "lowering/kernel/Contraction.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

Instruction *asFusibleProduct(Value *value) {
  auto *product = dyn_cast<Instruction>(value);
  bool fusible = product && product->getOpcode() == Instruction::FMul &&
                 product->hasAllowContract() && product->hasOneUse();
  return fusible ? product : nullptr;
}

void fuse(Instruction &sum) {
  unsigned side = asFusibleProduct(sum.getOperand(0)) ? 0 : 1;
  Instruction *product = asFusibleProduct(sum.getOperand(side));
  if (!product)
    return;
  IRBuilder<> builder(&sum);
  Value *factor = product->getOperand(0), *addend = sum.getOperand(1 - side);
  if (sum.getOpcode() == Instruction::FSub) {
    Value *&negated = side == 0 ? addend : factor;
    negated = builder.CreateFNeg(negated);
  }
  sum.replaceAllUsesWith(builder.CreateIntrinsic(Intrinsic::fmuladd, sum.getType(),
                                                 {factor, product->getOperand(1), addend}, &sum));
  sum.eraseFromParent();
  product->eraseFromParent();
}

/// `llvm.fmuladd` leaves the choice to LLVM, which rounds the product if its factors are constants.
void settle(IntrinsicInst &choice, bool canFuse) {
  Type *element = choice.getType()->getScalarType();
  if (choice.hasAllowReassoc() || !(element->isFloatTy() || element->isDoubleTy()))
    return;
  IRBuilder<> builder(&choice);
  SmallVector<Value *> terms(choice.args());
  choice.replaceAllUsesWith(
      canFuse ? builder.CreateIntrinsic(Intrinsic::fma, choice.getType(), terms, &choice)
              : builder.CreateFAddFMF(builder.CreateFMulFMF(terms[0], terms[1], &choice), terms[2],
                                      &choice));
  choice.eraseFromParent();
}

} // namespace

void decideContraction(Module &module, bool canFuse) {
  for (Function &function : module) {
    SmallVector<Instruction *> sums;
    for (Instruction &instruction : instructions(function))
      if (is_contained({Instruction::FAdd, Instruction::FSub}, instruction.getOpcode()) &&
          instruction.hasAllowContract())
        sums.push_back(&instruction);
    for (Instruction *sum : sums)
      fuse(*sum);
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
          call && call->getIntrinsicID() == Intrinsic::fmuladd)
        settle(*call, canFuse);
    for (Instruction &instruction : instructions(function))
      if (isa<FPMathOperator>(instruction))
        instruction.setHasAllowContract(false);
  }
}

} // namespace ompjit::lowering
