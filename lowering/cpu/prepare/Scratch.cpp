#include "lowering/cpu/prepare/Scratch.h"

#include "lowering/ir/LoopMarkers.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Whether the code after `loop` reads what `carried` passes on, as it does a lastprivate variable.
bool isReadAfter(Loop &loop, PHINode &carried, ArrayRef<PHINode *> outerScratch) {
  SetVector<Value *> copies;
  copies.insert(&carried);
  for (size_t next = 0; next < copies.size(); ++next)
    for (User *user : copies[next]->users()) {
      if (!isa<PHINode, SelectInst>(user) && !loop.contains(cast<Instruction>(user)))
        return true;
      if (isa<PHINode, SelectInst>(user) && !is_contained(outerScratch, user))
        copies.insert(user);
    }
  return false;
}

/// The phis of a nest's marked loops that are undefined at first.
SmallVector<PHINode *> findScratch(Loop &nest) {
  SmallVector<PHINode *> scratch;
  for (Loop *loop = &nest; loop && markers::isIndependent(*loop) && loop->getLoopPredecessor();
       loop = loop->getSubLoops().size() == 1 ? loop->getSubLoops().front() : nullptr)
    for (PHINode &phi : loop->getHeader()->phis())
      if (Value *first = phi.getIncomingValueForBlock(loop->getLoopPredecessor());
          (isa<UndefValue>(first) || is_contained(scratch, first)) &&
          !isReadAfter(*loop, phi, scratch))
        scratch.push_back(&phi);
  return scratch;
}

} // namespace

void resetScratchScalars(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *nest : loops.getLoopsInPreorder()) {
    SmallVector<PHINode *> scratch = findScratch(*nest);
    // What outlives the loop is not scratch.
    if (scratch.empty() || !findDefsUsedOutsideOfLoop(nest).empty())
      continue;
    for (PHINode *phi : scratch) {
      phi->replaceAllUsesWith(Constant::getNullValue(phi->getType()));
      phi->eraseFromParent();
    }
  }
}

} // namespace ompjit::lowering::cpu
