#include "lowering/cpu/analysis/Turn.h"

using namespace llvm;

namespace ompjit::lowering::cpu {

Instruction *createTurn(IRBuilderBase &builder, Value *iteration, unsigned count) {
  Type *type = builder.getInt64Ty();
  auto *turn = cast<Function>(builder.GetInsertBlock()
                                  ->getModule()
                                  ->getOrInsertFunction(turnFunction, type, type, type)
                                  .getCallee());
  turn->setDoesNotAccessMemory();
  turn->setDoesNotThrow();
  turn->setWillReturn();
  // Keeps passes from merging two turns into one whose count is a variable.
  turn->addFnAttr(Attribute::NoMerge);
  return builder.CreateCall(turn, {iteration, builder.getInt64(count)}, "turn");
}

unsigned turnCount(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  if (!call || call->getCalledOperand()->getName() != turnFunction)
    return 0;
  return cast<ConstantInt>(call->getArgOperand(1))->getZExtValue();
}

void lowerTurns(Module &module) {
  Function *turn = module.getFunction(turnFunction);
  if (!turn)
    return;
  for (User *user : make_early_inc_range(turn->users())) {
    auto *call = cast<CallInst>(user);
    call->replaceAllUsesWith(
        IRBuilder<>(call).CreateAnd(call->getArgOperand(0), turnCount(*call) - 1));
    call->eraseFromParent();
  }
  turn->eraseFromParent();
}

} // namespace ompjit::lowering::cpu
