#include "lowering/cpu/widen/Divisions.h"

#include "lowering/ir/Analyses.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// As numbers of simple vector instructions that take as long.
constexpr int divisionWork = 12, replacementWork = 7, callWork = 25;
/// Within these, neither a quotient nor its remainder underflows. An overflow leaves a NaN.
constexpr double largestDivisor = 0x1p100, leastDividend = 0x1p-900;

/// The divisions of a loop's own blocks that are better replaced.
SmallVector<Instruction *> chooseDivisions(const Loop &loop, const Analyses &analyses) {
  SmallVector<Instruction *> divisions;
  int divider = 0, others = 0;
  for (BasicBlock *block : loop.blocks()) {
    if (analyses.loops.getLoopFor(block) != &loop || analyses.isRare(block))
      continue;
    for (Instruction &instruction : *block) {
      if (!instruction.getType()->isVectorTy() || isa<PHINode, LoadInst>(instruction))
        continue;
      auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
      bool divides = instruction.getOpcode() == Instruction::FDiv;
      if (divides || (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt))
        divider += divisionWork;
      else
        others += isa<CallInst>(instruction) && !intrinsic ? callWork : 1;
      if (divides && instruction.getType()->getScalarType()->isDoubleTy() &&
          !instruction.hasAllowReciprocal() && loop.isLoopInvariant(instruction.getOperand(1)))
        divisions.push_back(&instruction);
    }
  }
  size_t count = 0;
  for (; count < divisions.size() && divider >= others + divisionWork; ++count) {
    divider -= divisionWork;
    others += replacementWork;
  }
  divisions.truncate(count);
  return divisions;
}

/// A NaN for a divisor that is out of range, or negative, which would give zeros the wrong sign.
Value *createReciprocal(Value *divisor, Instruction *before) {
  IRBuilder<> builder(before);
  auto real = [&](double value) { return ConstantFP::get(divisor->getType(), value); };
  Value *isLargeEnough = builder.CreateFCmpOGT(divisor, real(1 / largestDivisor));
  Value *isSafe =
      builder.CreateAnd(isLargeEnough, builder.CreateFCmpOLT(divisor, real(largestDivisor)));
  return builder.CreateSelect(isSafe, builder.CreateFDiv(real(1), divisor),
                              ConstantFP::getNaN(divisor->getType()));
}

void multiplyInstead(Instruction &division, Value *reciprocal) {
  IRBuilder<> builder(&division);
  Value *dividend = division.getOperand(0), *divisor = division.getOperand(1);
  Value *estimate = builder.CreateFMul(dividend, reciprocal);
  Value *excess = builder.CreateFMA(estimate, divisor, builder.CreateFNeg(dividend));
  Value *quotient = builder.CreateFMA(builder.CreateFNeg(excess), reciprocal, estimate);

  // Without its sign and less one, a zero wraps round to the largest integer.
  Type *bits = division.getType()->getWithNewType(builder.getInt64Ty());
  Value *size = builder.CreateSub(builder.CreateShl(builder.CreateBitCast(dividend, bits), 1),
                                  ConstantInt::get(bits, 1));
  Value *isTiny =
      builder.CreateICmpULT(size, ConstantInt::get(bits, 2 * bit_cast<uint64_t>(leastDividend)));
  Value *isInDoubt = builder.CreateOr(isTiny, builder.CreateFCmpUNO(quotient, quotient));

  BasicBlock *usual = division.getParent();
  Instruction *rare = SplitBlockAndInsertIfThen(
      builder.CreateOrReduce(builder.CreateFreeze(isInDoubt)), division.getIterator(), false,
      MDBuilder(division.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(&division);
  PHINode *result = builder.CreatePHI(division.getType(), 2);
  division.replaceAllUsesWith(result);
  division.moveBefore(rare->getIterator());
  result->addIncoming(quotient, usual);
  result->addIncoming(&division, rare->getParent());
}

} // namespace

void relieveDivider(Function &function, const Processor &processor) {
  if (!processor.hasFusedMultiplyAdd)
    return;
  Analyses analyses(function);
  SmallVector<std::pair<Instruction *, Value *>> chosen;
  for (Loop *loop : analyses.loops.getLoopsInPreorder())
    for (Instruction *division : chooseDivisions(*loop, analyses)) {
      BasicBlock *before = analyses.dominators[loop->getHeader()]->getIDom()->getBlock();
      chosen.emplace_back(division,
                          createReciprocal(division->getOperand(1), before->getTerminator()));
    }
  for (auto [division, reciprocal] : chosen)
    multiplyInstead(*division, reciprocal);
}

} // namespace ompjit::lowering::cpu
