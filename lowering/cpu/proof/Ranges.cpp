#include "lowering/cpu/proof/Ranges.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace ompjit::lowering::cpu {

ConstantRange Ranges::of(const SCEV *expression) const {
  if (supposed && expression == supposed->first)
    return supposed->second;
  ArrayRef<const SCEV *> operands = expression->operands();
  auto fold = [&](ConstantRange (ConstantRange::*combine)(const ConstantRange &) const) {
    ConstantRange range = of(operands.front());
    for (const SCEV *operand : operands.drop_front())
      range = (range.*combine)(of(operand));
    return range;
  };
  unsigned width = evolution.getTypeSizeInBits(expression->getType());
  switch (expression->getSCEVType()) {
  case scConstant:
    return {cast<SCEVConstant>(expression)->getAPInt()};
  case scTruncate:
  case scZeroExtend:
    return of(operands[0]).zextOrTrunc(width);
  case scSignExtend:
    return of(operands[0]).signExtend(width);
  case scAddExpr:
    return fold(&ConstantRange::add);
  case scMulExpr:
    return fold(&ConstantRange::multiply);
  case scUDivExpr:
    return fold(&ConstantRange::udiv);
  case scSMaxExpr:
    return fold(&ConstantRange::smax);
  case scSMinExpr:
    return fold(&ConstantRange::smin);
  case scUMaxExpr:
    return fold(&ConstantRange::umax);
  case scUMinExpr:
    return fold(&ConstantRange::umin);
  case scAddRecExpr:
    if (auto trip = trips.find(cast<SCEVAddRecExpr>(expression)->getLoop());
        trip != trips.end() && operands.size() == 2) {
      APInt count = APInt(64, trip->second).zextOrTrunc(width);
      ConstantRange step = of(operands[1]);
      const APInt *only = step.getSingleElement();
      return of(operands[0]).add(only ? ConstantRange(*only * count) : step.multiply(count));
    }
    [[fallthrough]];
  default:
    return ConstantRange::getFull(width);
  }
}

BasicBlock *Ranges::successorOf(BasicBlock &block) const {
  auto *branch = dyn_cast<BranchInst>(block.getTerminator());
  auto *test =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!test || !test->getOperand(0)->getType()->isIntegerTy())
    return nullptr;
  ConstantRange left = of(evolution.getSCEV(test->getOperand(0)));
  ConstantRange right = of(evolution.getSCEV(test->getOperand(1)));
  if (left.icmp(test->getPredicate(), right))
    return branch->getSuccessor(0);
  return left.icmp(test->getInversePredicate(), right) ? branch->getSuccessor(1) : nullptr;
}

} // namespace ompjit::lowering::cpu
