#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// The blocks of a loop's body, nested as they would be in structured code. This is the dominator
/// tree, except that what comes after an inner loop hangs from that loop as a whole. Siblings are
/// in topological order, so a walk meets each block after all that can lead to it.
class ControlTree {
public:
  using Blocks = llvm::ArrayRef<llvm::BasicBlock *>;

  ControlTree(llvm::Loop &loop, Analyses &analyses);

  /// In reverse postorder.
  Blocks blocks() const { return order; }
  Blocks childrenOf(llvm::BasicBlock *block) const { return nodes.at(block).children; }
  Blocks after(const llvm::Loop &inner) const { return nodes.at(inner.getHeader()).after; }

  /// The block whose lanes `block` draws from: its dominator, or the preheader of the loop that it
  /// comes after.
  llvm::BasicBlock *sourceOf(llvm::BasicBlock *block) const { return nodes.at(block).source; }
  /// Whether every lane that runs the source goes on to `block`, within the same iteration.
  bool alwaysFollows(llvm::BasicBlock *block) const { return nodes.at(block).alwaysFollows; }

private:
  struct Node {
    llvm::SmallVector<llvm::BasicBlock *, 2> children, after;
    llvm::BasicBlock *source = nullptr;
    bool alwaysFollows = true;
  };

  llvm::SmallVector<llvm::BasicBlock *> order;
  llvm::DenseMap<llvm::BasicBlock *, Node> nodes;
};

} // namespace ompjit::lowering::cpu
