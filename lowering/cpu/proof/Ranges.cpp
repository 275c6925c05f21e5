#include "lowering/cpu/proof/Ranges.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace ompjit::lowering::cpu {

/// Scalar evolution has no signed division, and no series but sums.
ConstantRange Ranges::ofUnknown(const Value &value, unsigned width, unsigned depth) const {
  constexpr unsigned deepest = 4;
  if (auto known = carried.find(&value); known != carried.end())
    return known->second;
  const auto *source = dyn_cast<Instruction>(&value);
  if (!source || !source->getType()->isIntegerTy() || depth == deepest)
    return ConstantRange::getFull(width);
  auto operand = [&](unsigned index) {
    return of(evolution.getSCEV(source->getOperand(index)), depth + 1);
  };
  if (isa<FreezeInst>(source))
    return operand(0);
  if (const auto *operation = dyn_cast<BinaryOperator>(source))
    if (ConstantRange range = operand(0).binaryOp(operation->getOpcode(), operand(1));
        !range.isEmptySet())
      return range;
  return ConstantRange::getFull(width);
}

ConstantRange Ranges::of(const SCEV *expression, unsigned depth) const {
  if (supposed && expression == supposed->first)
    return supposed->second;
  ArrayRef<const SCEV *> operands = expression->operands();
  auto fold = [&](ConstantRange (ConstantRange::*combine)(const ConstantRange &) const) {
    ConstantRange range = of(operands.front(), depth);
    for (const SCEV *operand : operands.drop_front())
      range = (range.*combine)(of(operand, depth));
    return range;
  };
  unsigned width = evolution.getTypeSizeInBits(expression->getType());
  switch (expression->getSCEVType()) {
  case scConstant:
    return {cast<SCEVConstant>(expression)->getAPInt()};
  case scUnknown:
    return ofUnknown(*cast<SCEVUnknown>(expression)->getValue(), width, depth);
  case scTruncate:
  case scZeroExtend:
    return of(operands[0], depth).zextOrTrunc(width);
  case scSignExtend:
    return of(operands[0], depth).signExtend(width);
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
      ConstantRange step = of(operands[1], depth);
      const APInt *only = step.getSingleElement();
      return of(operands[0], depth).add(only ? ConstantRange(*only * count) : step.multiply(count));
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
