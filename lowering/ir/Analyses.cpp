#include "lowering/ir/Analyses.h"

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

} // namespace ompjit::lowering
