#include "lowering/cpu/analysis/ControlTree.h"

#include "llvm/Analysis/LoopIterator.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Whether one iteration of `level` can get from `source` to its end without passing `block`.
bool canBypass(BasicBlock *source, BasicBlock *block, const Loop &level) {
  SmallVector<BasicBlock *> pending{source};
  SmallPtrSet<BasicBlock *, 16> seen{source, block};
  while (!pending.empty())
    for (BasicBlock *next : successors(pending.pop_back_val())) {
      if (next == level.getHeader() || !level.contains(next))
        return true;
      if (seen.insert(next).second)
        pending.push_back(next);
    }
  return false;
}

} // namespace

ControlTree::ControlTree(Loop &loop, Analyses &analyses) {
  LoopInfo &loops = analyses.loops;
  LoopBlocksRPO walk(&loop);
  walk.perform(&loops);
  order.assign(walk.begin(), walk.end());
  nodes[loop.getHeader()];

  for (BasicBlock *block : drop_begin(order)) {
    Loop *level = loops.getLoopFor(block);
    if (level->getHeader() == block)
      level = level->getParentLoop();
    BasicBlock *source = analyses.dominators.getNode(block)->getIDom()->getBlock();
    Loop *left = loops.getLoopFor(source);
    if (left == level) {
      nodes[source].children.push_back(block);
    } else {
      while (left->getParentLoop() != level)
        left = left->getParentLoop();
      nodes[left->getHeader()].after.push_back(block);
      source = left->getLoopPreheader();
    }
    nodes[block] = {.source = source, .alwaysFollows = !canBypass(source, block, *level)};
  }
}

} // namespace ompjit::lowering::cpu
