#include "lowering/targets/lockstep/Divergence.h"

#include "lowering/targets/lockstep/Waits.h"

#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;

namespace ompjit::lowering::lockstep {
namespace {

using Blocks = SetVector<BasicBlock *, SmallVector<BasicBlock *>, SmallPtrSet<BasicBlock *, 16>>;

/// What can be reached from `from` without passing `until`.
Blocks findBlocksBetween(BasicBlock *from, BasicBlock *until) {
  Blocks between;
  auto addSuccessors = [&](BasicBlock *block) {
    for (BasicBlock *next : successors(block))
      if (next != until)
        between.insert(next);
  };
  addSuccessors(from);
  for (size_t next = 0; next < between.size(); ++next)
    addSuccessors(between[next]);
  return between;
}

/// The blocks that lanes may run apart after the branch that ends `fork`.
Blocks findDivergentRegion(BasicBlock *fork, const PostDominatorTree &postDominators,
                           const CycleInfo &cycles) {
  for (const DomTreeNode *join = postDominators[fork]->getIDom();; join = join->getIDom()) {
    Blocks region = findBlocksBetween(fork, join->getBlock());
    // Lanes that pass a cycle's header on the way come to the join in another trip than the rest.
    auto isInRegion = [&](BasicBlock *block) { return region.contains(block); };
    const Cycle *cycle = join->getBlock() ? cycles.getCycle(join->getBlock()) : nullptr;
    while (cycle && none_of(cycle->entries(), isInRegion))
      cycle = cycle->getParentCycle();
    if (!cycle)
      return region;
  }
}

} // namespace

const Instruction *findDivergentBarrier(Function &entry, TargetMachine &machine) {
  Waits waits(*entry.getParent());
  SmallVector<const Instruction *> barriers;
  for (const Instruction &instruction : instructions(entry))
    if (waits.kindOf(instruction) == Wait::Barrier)
      barriers.push_back(&instruction);
  if (barriers.empty())
    return nullptr;

  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return CycleAnalysis(); });
  analyses.registerPass([] { return UniformityInfoAnalysis(); });
  analyses.registerPass([&] { return machine.getTargetIRAnalysis(); });
  const CycleInfo &cycles = analyses.getResult<CycleAnalysis>(entry);
  // The back end gives such a cycle a header of its own choosing.
  for (const Instruction *barrier : barriers)
    for (const Cycle *cycle = cycles.getCycle(barrier->getParent()); cycle;
         cycle = cycle->getParentCycle())
      if (!cycle->isReducible())
        return barrier;

  PostDominatorTree postDominators(entry);
  UniformityInfo &uniformity = analyses.getResult<UniformityInfoAnalysis>(entry);
  SmallPtrSet<const BasicBlock *, 32> apart;
  for (BasicBlock &block : entry)
    if (block.getTerminator()->getNumSuccessors() > 1 && uniformity.hasDivergentTerminator(block))
      apart.insert_range(findDivergentRegion(&block, postDominators, cycles));
  auto *found =
      find_if(barriers, [&](const Instruction *at) { return apart.contains(at->getParent()); });
  return found == barriers.end() ? nullptr : *found;
}

} // namespace ompjit::lowering::lockstep
