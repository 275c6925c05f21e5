#include "lowering/cpu/analysis/CopyIndex.h"

#include "lowering/ir/Markers.h"

using namespace llvm;

namespace ompjit::lowering::cpu {

Instruction *createCopyIndex(IRBuilderBase &builder, Value *iteration, unsigned count) {
  Type *type = builder.getInt64Ty();
  auto *marker = cast<Function>(builder.GetInsertBlock()
                                    ->getModule()
                                    ->getOrInsertFunction(markers::copyIndex, type, type, type)
                                    .getCallee());
  marker->setDoesNotAccessMemory();
  marker->setDoesNotThrow();
  marker->setWillReturn();
  // Keeps passes from merging two indices into one whose count is a variable.
  marker->addFnAttr(Attribute::NoMerge);
  return builder.CreateCall(marker, {iteration, builder.getInt64(count)}, "copy");
}

unsigned copyCount(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  if (!call || call->getCalledOperand()->getName() != markers::copyIndex)
    return 0;
  return cast<ConstantInt>(call->getArgOperand(1))->getZExtValue();
}

void lowerCopyIndices(Module &module) {
  Function *marker = module.getFunction(markers::copyIndex);
  if (!marker)
    return;
  for (User *user : make_early_inc_range(marker->users())) {
    auto *call = cast<CallInst>(user);
    call->replaceAllUsesWith(
        IRBuilder<>(call).CreateAnd(call->getArgOperand(0), copyCount(*call) - 1));
    call->eraseFromParent();
  }
  marker->eraseFromParent();
}

} // namespace ompjit::lowering::cpu
