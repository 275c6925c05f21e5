#include "lowering/cpu/Markers.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ompjit::lowering::markers {

void removeAll(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    if (!function.getName().starts_with(reductionStart) &&
        !function.getName().starts_with(reductionEnd))
      continue;
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
  // The latches of one loop must go on sharing one identifier.
  DenseMap<MDNode *, MDNode *> unmarked;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      instruction.setMetadata(sharedAlloca, nullptr);
      MDNode *loop = instruction.getMetadata(LLVMContext::MD_loop);
      if (!findOptionMDForLoopID(loop, independentLoop))
        continue;
      MDNode *&replacement = unmarked[loop];
      if (!replacement)
        replacement =
            makePostTransformationMetadata(module.getContext(), loop, {independentLoop}, {});
      instruction.setMetadata(LLVMContext::MD_loop, replacement);
    }
}

} // namespace ompjit::lowering::markers
