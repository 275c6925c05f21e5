#include "lowering/cpu/prepare/Scratch.h"

#include "lowering/cpu/prepare/Reductions.h"
#include "lowering/ir/Analyses.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

bool keepsStateInMemory(const Loop &nest, LoopInfo &loops) {
  return any_of(instructionsOf(nest), [&](Instruction *write) {
    if (!write->mayWriteToMemory() || write->isLifetimeStartOrEnd())
      return false;
    if (!isa<StoreInst>(write))
      return true;
    const Value *memory = getUnderlyingObject(getLoadStorePointerOperand(write));
    return isOwnMemory(*memory) &&
           !accumulatorsFor(*cast<Instruction>(memory), *loops.getLoopFor(write->getParent()));
  });
}

/// The phis of the marked loops, all of them undefined at first, that are no induction variables.
std::optional<SmallVector<PHINode *>> findLeftovers(Loop &nest, ScalarEvolution &evolution) {
  SmallVector<PHINode *> leftovers;
  for (Loop *loop = &nest; loop && markers::isIndependent(*loop);
       loop = loop->getSubLoops().size() == 1 ? loop->getSubLoops().front() : nullptr) {
    BasicBlock *before = loop->getLoopPredecessor();
    if (!before)
      return std::nullopt;
    for (PHINode &phi : loop->getHeader()->phis()) {
      Value *first = phi.getIncomingValueForBlock(before);
      if (isa<UndefValue>(first) || is_contained(leftovers, first))
        leftovers.push_back(&phi);
      else if (!evolution.isSCEVable(phi.getType()) ||
               !isa<SCEVAddRecExpr>(evolution.getSCEV(&phi)))
        return std::nullopt;
    }
  }
  return leftovers;
}

} // namespace

void resetScratchScalars(Function &function) {
  Analyses analyses(function);
  for (Loop *nest : analyses.loops.getLoopsInPreorder()) {
    std::optional<SmallVector<PHINode *>> leftovers = findLeftovers(*nest, analyses.evolution);
    if (!leftovers || leftovers->empty() || !findDefsUsedOutsideOfLoop(nest).empty() ||
        keepsStateInMemory(*nest, analyses.loops))
      continue;
    for (PHINode *phi : *leftovers) {
      phi->replaceAllUsesWith(Constant::getNullValue(phi->getType()));
      phi->eraseFromParent();
    }
  }
}

} // namespace ompjit::lowering::cpu
