#include "lowering/targets/lockstep/Stops.h"

#include "lowering/ir/Machine.h"
#include "lowering/ir/Markers.h"
#include "lowering/targets/lockstep/Waits.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ompjit::lowering::lockstep {
namespace {

using BlockSet = df_iterator_default_set<BasicBlock *>;

/// The blocks from which a lane can still return, or meet the others.
BlockSet findLiveBlocks(Function &function, const Waits &waits) {
  BlockSet live;
  for (BasicBlock &block : function)
    if (isa<ReturnInst>(block.getTerminator()) || waits.has(block, Wait::Barrier) ||
        waits.has(block, Wait::Shuffle) || waits.has(block, Wait::Call))
      for_each(inverse_depth_first_ext(&block, live), [](BasicBlock *) {});
  return live;
}

/// Gives each dead loop that has no exit one that is never taken, so that it too can rejoin.
void openEndlessLoops(Function &function, const BlockSet &live) {
  PostDominatorTree postDominators(function);
  for (BasicBlock *root : postDominators.roots())
    if (!succ_empty(root) && !live.contains(root))
      SplitBlockAndInsertIfThen(ConstantInt::getFalse(function.getContext()), root->getTerminator(),
                                /*Unreachable=*/true);
}

/// Gives `branch` its own copy of all that follows its dead successor, leading to its live one.
void rejoin(BranchInst &branch, unsigned deadSide) {
  BasicBlock *from = branch.getParent(), *next = branch.getSuccessor(1 - deadSide);
  BasicBlock *first = branch.getSuccessor(deadSide);
  ValueToValueMapTy copyOf;
  SmallVector<BasicBlock *> copies;
  for (BasicBlock *block : depth_first(first))
    copyOf[block] = copies.emplace_back(CloneBasicBlock(block, copyOf, "", from->getParent()));
  remapInstructionsInBlocks(copies, copyOf);
  branch.setSuccessor(deadSide, copies.front());
  first->removePredecessor(from, /*KeepOneInputPHIs=*/true);

  for (BasicBlock *copy : copies) {
    for (PHINode &phi : copy->phis())
      phi.removeIncomingValueIf(
          [&](unsigned index) {
            return !is_contained(successors(phi.getIncomingBlock(index)), copy);
          },
          /*DeletePHIIfEmpty=*/false);
    if (!isa<UnreachableInst>(copy->getTerminator()))
      continue;
    ReplaceInstWithInst(copy->getTerminator(), BranchInst::Create(next));
    for (PHINode &phi : next->phis())
      phi.addIncoming(phi.getIncomingValueForBlock(from), copy);
  }
}

void hastenStops(Function &function, const Waits &waits) {
  BlockSet live = findLiveBlocks(function, waits);
  openEndlessLoops(function, live);
  SmallVector<std::pair<BranchInst *, unsigned>> exits;
  for (BasicBlock &block : function) {
    if (!live.contains(&block) && waits.has(block, Wait::Pause))
      function.addFnAttr(markers::lanesAwaitLanes);
    auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch && branch->isConditional() &&
        live.contains(branch->getSuccessor(0)) != live.contains(branch->getSuccessor(1)))
      exits.emplace_back(branch, live.contains(branch->getSuccessor(0)));
  }
  for (auto [branch, deadSide] : exits)
    rejoin(*branch, deadSide);
  EliminateUnreachableBlocks(function);
}

} // namespace

void hastenStops(Module &module, TargetMachine &machine) {
  Waits waits(module);
  if (waits.meeting.empty() && waits.pausing.empty())
    return;
  runPasses(module, machine, "function(lower-switch)");
  for (Function &function : module) {
    // The back end must not take the new edges away again.
    if (!function.isIntrinsic())
      function.removeFnAttr(Attribute::NoReturn);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        call->removeFnAttr(Attribute::NoReturn);
    if (waits.meeting.contains(&function) || waits.pausing.contains(&function))
      hastenStops(function, waits);
  }
}

} // namespace ompjit::lowering::lockstep
