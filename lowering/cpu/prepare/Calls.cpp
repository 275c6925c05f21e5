#include "lowering/cpu/prepare/Calls.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/Inline.h"
#include "lowering/ir/LoopMarkers.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// In instructions that are not yet simplified.
constexpr size_t budget = 20'000;

} // namespace

void inlineIntoMarkedLoops(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SmallVector<CallBase *> calls;
  for (BasicBlock &block : function)
    if (markers::outermostForLanes(loops.getLoopFor(&block)))
      for (Instruction &instruction : block)
        if (auto *call = dyn_cast<CallInst>(&instruction))
          calls.push_back(call);
  inlineWithinBudget(calls, budget,
                     [](Function &callee) { return !callee.hasFnAttribute(Attribute::NoInline); });
}

} // namespace ompjit::lowering::cpu
