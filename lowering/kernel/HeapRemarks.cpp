#include "lowering/kernel/HeapRemarks.h"

#include "lowering/ir/Markers.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/support/Remarks.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ompjit::lowering {

void explainHeapUse(Module &module) {
  if (!Remarks::areWanted())
    return;
  for (auto [name, sizeOperand] :
       {std::pair<StringRef, unsigned>("malloc", 0), {markers::arenaAllocate, 1}}) {
    Function *allocator = module.getFunction(name);
    if (!allocator)
      continue;
    for (User *user : allocator->users()) {
      auto *block = dyn_cast<CallInst>(user);
      if (!block)
        continue;
      // A block of the compiler's own that a thread takes only once is not worth a word.
      std::string name = describeVariable(*block, "");
      BasicBlock *home = block->getParent();
      SmallVector<BasicBlock *> after(successors(home));
      if (name.empty() && (after.empty() || !isPotentiallyReachableFromMany(after, home, nullptr)))
        continue;
      auto *bytes = dyn_cast<ConstantInt>(block->getArgOperand(sizeOperand));
      Remarks::missed(locationOf(*block),
                      (name.empty() ? "a temporary" : name) + " is on the heap: " +
                          (bytes ? "its " + std::to_string(bytes->getZExtValue()) +
                                       " bytes are too many for the stack, or its address is kept"
                                 : "its size is not known until a launch has shown it"));
    }
  }
}

} // namespace ompjit::lowering
