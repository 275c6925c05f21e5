#include "lowering/cpu/prepare/Calls.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/Inline.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// In instructions that are not yet simplified.
constexpr size_t budget = 20'000;

/// LLVM forgets that an inlined procedure's array begins anew once it has made scalars of it. A
/// first value keeps those from seeming to carry something, where no facts say that they cannot.
void startSmallLocals(Function &function) {
  constexpr uint64_t mostElements = 8;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Instruction &instruction : instructions(function)) {
    auto *start = dyn_cast<LifetimeIntrinsic>(&instruction);
    const Loop *loop = markers::outermostForLanes(loops.getLoopFor(instruction.getParent()));
    if (!start || start->getIntrinsicID() != Intrinsic::lifetime_start || !loop ||
        none_of(loop->getLoopsInPreorder(), [&](const Loop *around) {
          return around->contains(start) && markers::mayGetLanes(*around) &&
                 !markers::isIndependent(*around);
        }))
      continue;
    auto *local = dyn_cast<AllocaInst>(start->getArgOperand(0));
    auto *type = local ? dyn_cast<ArrayType>(local->getAllocatedType()) : nullptr;
    if (type && type->getNumElements() <= mostElements &&
        !type->getElementType()->isAggregateType())
      IRBuilder<>(start->getNextNode())
          .CreateAlignedStore(Constant::getNullValue(type), local, local->getAlign());
  }
}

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
  startSmallLocals(function);
}

} // namespace ompjit::lowering::cpu
