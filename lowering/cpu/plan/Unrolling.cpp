#include "lowering/cpu/plan/Unrolling.h"

#include "lowering/cpu/analysis/Accesses.h"
#include "lowering/cpu/plan/Cost.h"
#include "lowering/cpu/prepare/SmallLoops.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr size_t mostInstructions = 60;
constexpr double fewestTrips = 16;

/// A recurrence would otherwise read back each element, and so pin the stores apart.
void forwardStores(BasicBlock &block, Analyses &analyses) {
  SmallVector<StoreInst *> known;
  for (Instruction &instruction : make_early_inc_range(block))
    if (auto *store = dyn_cast<StoreInst>(&instruction)) {
      erase_if(known, [&](StoreInst *earlier) {
        return analyses.mayOverlap(*earlier, *store, *analyses.loops.getLoopFor(&block));
      });
      known.push_back(store);
    } else if (instruction.mayWriteToMemory()) {
      known.clear();
    } else if (isa<LoadInst>(instruction)) {
      auto *same = find_if(known, [&](StoreInst *store) {
        return bytesBetween(*store, instruction, analyses) == 0 &&
               getLoadStoreType(store) == instruction.getType();
      });
      if (same != known.end()) {
        instruction.replaceAllUsesWith((*same)->getValueOperand());
        instruction.eraseFromParent();
      }
    }
}

/// Whether `access` is a load that every iteration makes, of memory that the loop does not change.
bool canLoadEarly(Instruction &access, const Loop &loop, Analyses &analyses) {
  return isa<LoadInst>(access) && loop.getExitingBlock() == loop.getLoopLatch() &&
         analyses.dominators.dominates(access.getParent(), loop.getLoopLatch()) &&
         all_of(instructionsOf(loop), [&](Instruction *other) {
           return isa<StoreInst>(other) ? !analyses.mayOverlap(*other, access, loop)
                                        : !other->mayHaveSideEffects();
         });
}

/// Moves the loads of each run into the block of its first, past the branches between them.
void joinRuns(Loop &loop, Analyses &analyses) {
  SmallVector<Instruction *, 0> loads = accessesOf(loop);
  erase_if(loads, [&](Instruction *access) { return !canLoadEarly(*access, loop, analyses); });
  sort(loads, [&](Instruction *one, Instruction *other) {
    return analyses.dominators.dominates(one, other);
  });
  for (auto [position, load] : enumerate(loads))
    for (Instruction *first : ArrayRef(loads).take_front(position))
      if (std::optional<int64_t> distance = bytesBetween(*first, *load, analyses);
          distance && std::abs(*distance) < longestRunBytes) {
        if (load->getParent() != first->getParent()) {
          load->moveAfter(first);
          IRBuilder<> builder(load);
          load->setOperand(0,
                           builder.CreatePtrAdd(first->getOperand(0), builder.getInt64(*distance)));
        }
        break;
      }
}

} // namespace

bool runsAlongInnerLoop(Instruction &access, const Shapes &shapes, Analyses &analyses) {
  Loop &inner = *analyses.loops.getLoopFor(access.getParent());
  if (&inner == &shapes.loop || !inner.isInnermost() || shapes.isDivergent(inner) ||
      layoutOf(access, shapes) != Layout::Scattered ||
      instructionsOf(inner).size() > mostInstructions ||
      (inner.getNumBlocks() > 1 && !canLoadEarly(access, inner, analyses)) ||
      (expectedTrips(inner, analyses) < fewestTrips && !isKeptRow(inner, analyses)))
    return false;
  const auto *series =
      dyn_cast<SCEVAddRecExpr>(analyses.evolution.getSCEV(getLoadStorePointerOperand(&access)));
  const auto *step = series && series->getLoop() == &inner
                         ? dyn_cast<SCEVConstant>(series->getOperand(1))
                         : nullptr;
  return step && step->getAPInt().abs() == accessSize(access) && accessSize(access) >= 4;
}

bool unroll(Loop &loop, unsigned count, Analyses &analyses) {
  TargetTransformInfo target(loop.getHeader()->getDataLayout());
  unsigned trips = analyses.evolution.getSmallConstantTripCount(&loop);
  loop.setLoopID(nullptr);
  UnrollLoopOptions options{.Count = count,
                            .Force = false,
                            .Runtime = !trips || trips % count,
                            .AllowExpensiveTripCount = true};
  return UnrollLoop(&loop, options, &analyses.loops, &analyses.evolution, &analyses.dominators,
                    &analyses.assumptions, &target, nullptr,
                    /*PreserveLCSSA=*/true) == LoopUnrollResult::PartiallyUnrolled;
}

bool unrollAlongLanes(Loop &loop, Analyses &analyses) {
  MapVector<Loop *, int64_t> counts;
  {
    Shapes shapes(loop, analyses);
    for (Instruction *access : accessesOf(loop))
      if (runsAlongInnerLoop(*access, shapes, analyses)) {
        int64_t &count = counts[analyses.loops.getLoopFor(access->getParent())];
        count = std::max(count, longestRunBytes / accessSize(*access));
      }
  }
  for (auto [inner, count] : counts)
    if (unroll(*inner, count, analyses)) {
      forwardStores(*inner->getHeader(), analyses);
      joinRuns(*inner, analyses);
    }
  simplifyLoop(&loop, &analyses.dominators, &analyses.loops, &analyses.evolution,
               &analyses.assumptions, nullptr, /*PreserveLCSSA=*/true);
  return !counts.empty();
}

} // namespace ompjit::lowering::cpu
