#include "lowering/gpu/SparedLoads.h"

#include "lowering/gpu/LeadingLoads.h"
#include "lowering/gpu/Unrolling.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

using Loads = SmallVector<LoadInst *, 4>; ///< Of one block, in order.

/// The loop's invariant loads, block by block.
SmallVector<Loads> findInvariantLoads(Loop &loop, Analyses &analyses) {
  // One load costs no more than its flag. Each value takes registers throughout the loop.
  constexpr size_t fewestLoads = 2, mostLoads = 16, mostStores = 64;
  constexpr unsigned fewestTrips = 16;
  unsigned mostTrips = analyses.evolution.getSmallConstantMaxTripCount(&loop);
  if (!mayBeUnrolled(loop) || (mostTrips && mostTrips < fewestTrips))
    return {};
  SmallVector<Instruction *> stores;
  for (Instruction *instruction : instructionsOf(loop))
    if (auto *store = dyn_cast<StoreInst>(instruction); store && store->isSimple())
      stores.push_back(store);
    else if (instruction->isAtomic() ||
             (instruction->mayHaveSideEffects() && !isHint(*instruction)))
      return {};
  if (stores.size() > mostStores)
    return {};

  SmallVector<Loads> groups;
  size_t taken = 0;
  for (BasicBlock *block : loop.blocks()) {
    Loads loads;
    for (Instruction &instruction : *block)
      if (auto *load = dyn_cast<LoadInst>(&instruction);
          load && analyses.loops.getLoopFor(block) == &loop &&
          loop.isLoopInvariant(load->getPointerOperand()) &&
          !isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand())) &&
          none_of(stores,
                  [&](Instruction *store) { return analyses.mayOverlap(*load, *store, loop); }))
        loads.push_back(load);
    if (loads.size() < fewestLoads || taken + loads.size() > mostLoads)
      continue;
    taken += loads.size();
    groups.push_back(std::move(loads));
  }
  return groups;
}

/// Whether the loop will run `block`, computed before the loop. Null unless only one value of a
/// counter skips it, as in `if (j == i) cycle`: then it runs in the first trip or the second.
Value *willRun(BasicBlock &block, Loop &loop, ScalarEvolution &evolution) {
  auto *branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  auto *test =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  if (!test || !test->isEquality() || !test->getOperand(0)->getType()->isIntegerTy() ||
      branch->getSuccessor(test->getPredicate() == ICmpInst::ICMP_EQ) != &block ||
      loop.getExitingBlock() != loop.getLoopLatch())
    return nullptr;
  const auto *gap = dyn_cast<SCEVAddRecExpr>(evolution.getMinusSCEV(
      evolution.getSCEV(test->getOperand(0)), evolution.getSCEV(test->getOperand(1))));
  const SCEV *repeats = evolution.getBackedgeTakenCount(&loop);
  if (!gap || gap->getLoop() != &loop || !isa<SCEVConstant>(gap->getStepRecurrence(evolution)) ||
      isa<SCEVCouldNotCompute>(repeats))
    return nullptr;
  Instruction *before = loop.getLoopPreheader()->getTerminator();
  SCEVExpander expander(evolution, "runs");
  if (!expander.isSafeToExpandAt(repeats, before) ||
      !expander.isSafeToExpandAt(gap->getStart(), before))
    return nullptr;
  IRBuilder<> builder(before);
  Value *runsFirst =
      builder.CreateIsNotNull(expander.expandCodeFor(gap->getStart(), nullptr, before));
  Value *hasSecond = builder.CreateIsNotNull(expander.expandCodeFor(repeats, nullptr, before));
  return builder.CreateOr(runsFirst, hasSecond);
}

/// Moves the loads before `place`, where they run only if `condition` is `wanted`.
void moveUnderCondition(const Loads &loads, Value *condition, bool wanted, Instruction &place,
                        DomTreeUpdater *updater = nullptr) {
  BasicBlock *skipping = place.getParent();
  Instruction *guarded =
      wanted ? SplitBlockAndInsertIfThen(condition, place.getIterator(), false, nullptr, updater)
             : SplitBlockAndInsertIfElse(condition, place.getIterator(), false, nullptr, updater);
  BasicBlock *rest = place.getParent();
  for (LoadInst *load : loads) {
    load->moveBefore(guarded->getIterator());
    PHINode *value = PHINode::Create(load->getType(), 2, "", rest->begin());
    load->replaceAllUsesWith(value);
    value->addIncoming(load, load->getParent());
    value->addIncoming(PoisonValue::get(load->getType()), skipping);
  }
}

void loadWhenFirstNeeded(const Loads &loads, Instruction &beforeLoop) {
  IRBuilder<> atEntry(&beforeLoop.getFunction()->getEntryBlock().front());
  IRBuilder<> before(&beforeLoop), builder(loads.front());
  AllocaInst *isMissing = atEntry.CreateAlloca(builder.getInt1Ty());
  before.CreateStore(builder.getTrue(), isMissing);
  Instruction *first = SplitBlockAndInsertIfThen(
      builder.CreateLoad(builder.getInt1Ty(), isMissing), loads.front()->getIterator(),
      /*Unreachable=*/false, MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  for (LoadInst *load : loads) {
    AllocaInst *kept = atEntry.CreateAlloca(load->getType());
    before.CreateStore(PoisonValue::get(load->getType()), kept);
    load->replaceAllUsesWith(IRBuilder<>(load).CreateLoad(load->getType(), kept));
    load->moveBefore(first->getIterator());
    IRBuilder<>(first).CreateStore(load, kept);
  }
  IRBuilder<>(first).CreateStore(builder.getFalse(), isMissing);
}

/// A condition, and the value that it must have for a result to matter.
using Side = std::pair<Value *, unsigned>;
constexpr unsigned mostDepth = 8;

bool onlyComputes(const Instruction &instruction) {
  return !instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction);
}

bool comesFromParameters(Value *value, unsigned depth = 0) {
  auto *instruction = dyn_cast<Instruction>(value);
  return !instruction ||
         (depth < mostDepth && !isa<CallInst>(instruction) && onlyComputes(*instruction) &&
          all_of(
              instruction->operand_values(),
              [&](Value *operand) { return comesFromParameters(operand, depth + 1); }));
}

std::optional<Side> findOnlySide(Instruction &value, unsigned depth = 0) {
  std::optional<Side> only;
  for (Use &use : value.uses()) {
    auto &user = *cast<Instruction>(use.getUser());
    std::optional<Side> side;
    if (auto *select = dyn_cast<SelectInst>(&user);
        select && use.getOperandNo() > 0 && select->getCondition()->getType()->isIntegerTy() &&
        comesFromParameters(select->getCondition()))
      side = {select->getCondition(), use.getOperandNo() == 1};
    else if (depth < mostDepth && onlyComputes(user))
      side = findOnlySide(user, depth + 1);
    if (!side || (only && only != side))
      return std::nullopt;
    only = side;
  }
  return only;
}

void guard(Side side, Loads &loads, DominatorTree &dominators) {
  auto [condition, wanted] = side;
  Instruction &start = *loads.front();
  gpu::Hoister hoister(start, dominators);
  if (!hoister.makeAvailable(condition))
    return;
  erase_if(loads,
           [&](LoadInst *load) { return !hoister.makeAvailable(load->getPointerOperand()); });
  DomTreeUpdater updater(dominators, DomTreeUpdater::UpdateStrategy::Eager);
  moveUnderCondition(loads, condition, wanted, start, &updater);
}

} // namespace

bool loadInvariantsOnce(Function &function) {
  Analyses analyses(function);
  struct Group {
    Loads loads;
    Instruction *beforeLoop;
    Value *willRun;
  };
  SmallVector<Group> groups;
  for (Loop *loop : analyses.loops.getLoopsInPreorder())
    if (loop->isInnermost() && loop->isLoopSimplifyForm())
      for (const Loads &loads : findInvariantLoads(*loop, analyses))
        groups.push_back({loads, loop->getLoopPreheader()->getTerminator(),
                          willRun(*loads[0]->getParent(), *loop, analyses.evolution)});
  for (const Group &group : groups)
    if (group.willRun)
      moveUnderCondition(group.loads, group.willRun, /*wanted=*/true, *group.beforeLoop);
    else
      loadWhenFirstNeeded(group.loads, *group.beforeLoop);
  return !groups.empty();
}

void skipUnselectedLoads(Function &entry) {
  SmallVector<std::pair<Side, Loads>> groups;
  for (BasicBlock &block : entry) {
    // A group's loads move up to its first, so it ends at anything that they could not pass.
    MapVector<Side, Loads> open;
    for (Instruction &instruction : block) {
      if (auto *load = dyn_cast<LoadInst>(&instruction); load && load->isSimple()) {
        if (std::optional<Side> side = findOnlySide(*load))
          open[*side].push_back(load);
      } else if (instruction.mayHaveSideEffects() || instruction.isTerminator()) {
        append_range(groups, open.takeVector());
      }
    }
  }
  if (groups.empty())
    return;
  DominatorTree dominators(entry);
  for (auto &[side, loads] : groups)
    guard(side, loads, dominators);
}

} // namespace ompjit::lowering
