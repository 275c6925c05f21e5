#include "lowering/cpu/prepare/Calls.h"

#include "lowering/cpu/Markers.h"
#include "lowering/cpu/analysis/Analyses.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// In instructions that are not yet simplified.
constexpr size_t budget = 20'000;

} // namespace

void inlineIntoMarkedLoops(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  struct Pending {
    CallBase *call;
    SmallVector<Function *> path;
  };
  SmallVector<Pending> pending;
  for (BasicBlock &block : function)
    if (markers::outermostIndependent(loops.getLoopFor(&block)))
      for (Instruction &instruction : block)
        if (auto *call = dyn_cast<CallInst>(&instruction))
          pending.push_back({call, {&function}});

  for (size_t next = 0, spent = 0; next < pending.size(); ++next) {
    auto [call, path] = pending[next];
    Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || call->isNoInline() || is_contained(path, callee) ||
        spent + callee->getInstructionCount() > budget)
      continue;
    spent += callee->getInstructionCount();
    path.push_back(callee);
    InlineFunctionInfo information;
    if (InlineFunction(*call, information).isSuccess())
      for (CallBase *inner : information.InlinedCallSites)
        pending.push_back({inner, path});
  }
}

} // namespace ompjit::lowering::cpu
