#include "lowering/cpu/math/Guards.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

bool isLanewise(const Instruction &step) {
  const auto *call = dyn_cast<IntrinsicInst>(&step);
  return step.getType()->isFPOrFPVectorTy() &&
         (call ? isTriviallyVectorizable(call->getIntrinsicID())
               : isa<BinaryOperator, UnaryOperator, FPExtInst, FPTruncInst>(step));
}

} // namespace

void spareDroppedLanes(CallInst &call) {
  Value *argument = call.getArgOperand(0);
  // The work on an argument that all lanes share can leave the loop.
  if (!argument->getType()->isVectorTy() || isSplatValue(argument))
    return;
  SmallVector<Instruction *> chain{&call};
  auto next = [&]() -> Instruction * {
    Instruction *user = chain.back()->hasOneUse() ? chain.back()->user_back() : nullptr;
    return user && user->getParent() == call.getParent() ? user : nullptr;
  };
  while (next() && isLanewise(*next()))
    chain.push_back(next());
  auto *choice = dyn_cast_or_null<SelectInst>(next());
  if (!choice)
    return;

  // The condition may be computed after the call.
  Value *harmless = ConstantFP::get(argument->getType(), harmlessArgument);
  bool isKeptIfTrue = choice->getTrueValue() == chain.back();
  call.setArgOperand(0, IRBuilder<>(choice).CreateSelect(choice->getCondition(),
                                                         isKeptIfTrue ? argument : harmless,
                                                         isKeptIfTrue ? harmless : argument));
  for (Instruction *step : chain)
    step->moveBefore(choice->getIterator());
}

} // namespace ompjit::lowering::cpu
