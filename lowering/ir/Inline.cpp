#include "lowering/ir/Inline.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ompjit::lowering {

void inlineWithinBudget(ArrayRef<CallBase *> calls, size_t budget,
                        function_ref<bool(Function &)> isWanted) {
  struct Pending {
    CallBase *call;
    SmallVector<Function *> path;
  };
  SmallVector<Pending> pending;
  for (CallBase *call : calls)
    pending.push_back({call, {call->getFunction()}});

  for (size_t next = 0; next < pending.size(); ++next) {
    auto [call, path] = pending[next];
    Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || is_contained(path, callee) || !isWanted(*callee))
      continue;
    size_t size = callee->getInstructionCount();
    InlineFunctionInfo information;
    if (size > budget || !InlineFunction(*call, information).isSuccess())
      continue;
    budget -= size;
    path.push_back(callee);
    for (CallBase *inner : information.InlinedCallSites)
      pending.push_back({inner, path});
  }
}

} // namespace ompjit::lowering
