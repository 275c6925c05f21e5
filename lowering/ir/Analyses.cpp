#include "lowering/ir/Analyses.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace ompjit::lowering {

bool Analyses::isRare(const BasicBlock *block) const {
  for (const DomTreeNode *node = dominators.getNode(block); node; node = node->getIDom()) {
    const BasicBlock *side = node->getBlock();
    if (all_of(predecessors(side), [&](const BasicBlock *source) {
          SmallVector<uint32_t> weights;
          bool isSecond = source->getTerminator()->getSuccessor(0) != side;
          return extractBranchWeights(*source->getTerminator(), weights) && weights.size() == 2 &&
                 weights[isSecond] < weights[!isSecond] / 100;
        }))
      return !side->isEntryBlock();
  }
  return false;
}

bool hasLoop(const Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

bool Analyses::mayOverlap(const Instruction &one, const Instruction &other, const Loop &loop) {
  auto [declared, isNew] = scopesInside.try_emplace(&loop);
  if (isNew)
    for (Instruction *instruction : instructionsOf(loop))
      if (auto *declaration = dyn_cast<NoAliasScopeDeclInst>(instruction))
        declared->second.insert(declaration->getScopeList()->getOperand(0));

  auto anywhere = [&](const Instruction &access) {
    MemoryLocation location = MemoryLocation::get(&access);
    if (MDNode *&apart = location.AATags.NoAlias; apart && !declared->second.empty()) {
      SmallVector<Metadata *> lasting(apart->operands());
      erase_if(lasting, [&](Metadata *scope) { return declared->second.contains(scope); });
      apart = MDNode::get(access.getContext(), lasting);
    }
    return MemoryLocation::getBeforeOrAfter(location.Ptr, location.AATags);
  };
  BatchAAResults batch(aliases);
  batch.enableCrossIterationMode();
  return !batch.isNoAlias(anywhere(one), anywhere(other));
}

} // namespace ompjit::lowering
