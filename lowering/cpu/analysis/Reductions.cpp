#include "lowering/cpu/analysis/Reductions.h"

#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

bool canSpreadOver(const Loop &loop, const CallInst &start) {
  bool isSerial = markers::isReductionMarker(start, markers::serialReductionStart);
  return markers::isParallelOrSimd(loop) != isSerial && loop.isLoopSimplifyForm() &&
         loop.getExitingBlock() == loop.getHeader() && loop.getNumBlocks() > 1 &&
         !loop.contains(&start);
}

/// Follows `first` to the phi of the innermost marked loop, or the outermost ordinary one, that is
/// alone in accumulating it, and gives that with the one instruction that uses the outcome.
std::pair<PHINode *, User *> findRunning(Instruction &first, CallInst &start, LoopInfo &loops) {
  SetVector<Instruction *> carriers;
  carriers.insert(&first);
  for (size_t next = 0; next < carriers.size(); ++next)
    for (User *user : carriers[next]->users())
      if (isa<PHINode>(user))
        carriers.insert(cast<PHINode>(user));

  std::pair<PHINode *, User *> found;
  for (Instruction *candidate : carriers) {
    Loop *loop = loops.getLoopFor(candidate->getParent());
    if (!isa<PHINode>(candidate) || !loop || loop->getHeader() != candidate->getParent() ||
        !canSpreadOver(*loop, start))
      continue;
    SmallVector<User *> outside;
    for (Instruction *carrier : carriers)
      for (User *user : carrier->users())
        if (!isa<PHINode>(user) && !loop->contains(cast<Instruction>(user)))
          outside.push_back(user);
    if (outside.size() == 1 &&
        (!found.first || (loop->getLoopDepth() > loops.getLoopDepth(found.first->getParent())) ==
                             markers::isParallelOrSimd(*loop)))
      found = {cast<PHINode>(candidate), outside.front()};
  }
  return found;
}

std::optional<Reduction> findReduction(CallInst &start, LoopInfo &loops) {
  SmallVector<Instruction *, 2> firsts{&start};
  // The optimiser may have taken a structure apart.
  if (start.getType()->isStructTy() && all_of(start.users(), IsaPred<ExtractValueInst>) &&
      start.hasNUses(start.getType()->getStructNumElements())) {
    firsts.assign(start.getNumUses(), nullptr);
    for (User *field : start.users())
      firsts[cast<ExtractValueInst>(field)->getIndices()[0]] = cast<Instruction>(field);
  }
  Reduction found{&start};
  for (Instruction *first : firsts) {
    auto [running, last] =
        first ? findRunning(*first, start, loops) : std::pair<PHINode *, User *>();
    while (isa_and_present<InsertValueInst>(last) && last->hasOneUse())
      last = last->user_back();
    if (!running || !markers::isReductionMarker(*last, markers::reductionEnd) ||
        (found.end && (last != found.end || running->getParent() != found.running[0]->getParent())))
      return std::nullopt;
    found.end = cast<CallInst>(last);
    found.running.push_back(running);
  }
  return found;
}

/// Gives the innermost marked loop that holds all the nest's accesses, if they are plain to see.
Loop *findArrayReduction(ArrayReduction &found, LoopInfo &loops, DominatorTree &dominators) {
  found.memory = dyn_cast<Instruction>(found.start->getArgOperand(0));
  if (!found.memory || !isOwnMemory(*found.memory))
    return nullptr;
  for (User *user : found.memory->users())
    if (markers::isReductionMarker(*user, markers::arrayReductionEnd) &&
        dominators.dominates(found.start, cast<CallInst>(user)) &&
        (!found.end || dominators.dominates(cast<CallInst>(user), found.end)))
      found.end = cast<CallInst>(user);
  MemoryUses uses(*found.memory);
  if (!found.end || !all_of(uses.escapes, [&](Instruction *escape) {
        return dominators.dominates(found.end, escape);
      }))
    return nullptr;

  Loop *loop = nullptr;
  for (Instruction *access : uses.accesses) {
    if (!dominators.dominates(found.start, access) || dominators.dominates(found.end, access))
      continue;
    if (found.accesses.empty())
      loop = loops.getLoopFor(access->getParent());
    while (loop && (!loop->contains(access) || !canSpreadOver(*loop, *found.start)))
      loop = loop->getParentLoop();
    if (!loop || !isa<LoadInst, StoreInst>(access) ||
        getLoadStoreType(access)->getPrimitiveSizeInBits() !=
            found.start->getArgOperand(2)->getType()->getPrimitiveSizeInBits())
      return nullptr;
    found.accesses.push_back(access);
  }
  return loop;
}

/// Whether an ordinary loop carries more than counters and sums. Then only the loop around it can
/// have lanes, which its accumulators would slow.
bool carriesOtherState(const Loop &loop, ArrayRef<Reduction> reductions,
                       ScalarEvolution &evolution) {
  return !markers::isParallelOrSimd(loop) && any_of(loop.getHeader()->phis(), [&](PHINode &phi) {
    bool counts =
        evolution.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    return !counts && none_of(reductions, [&](const Reduction &reduction) {
      return is_contained(reduction.running, &phi);
    });
  });
}

bool isFlat(Type *type) {
  auto isScalar = [](Type *field) { return field->isIntOrPtrTy() || field->isFloatingPointTy(); };
  return type->isStructTy() ? all_of(type->subtypes(), isScalar) : isScalar(type);
}

} // namespace

MapVector<Loop *, Reductions> findReductions(Function &function, Analyses &analyses) {
  LoopInfo &loops = analyses.loops;
  MapVector<Loop *, Reductions> byLoop;
  for (Instruction &start : instructions(function))
    if (markers::isReductionMarker(start, markers::arrayReductionStart)) {
      ArrayReduction reduction{cast<CallInst>(&start)};
      if (Loop *loop = findArrayReduction(reduction, loops, analyses.dominators))
        byLoop[loop].arrays.push_back(std::move(reduction));
    } else if (markers::isReductionMarker(start, markers::reductionStart) &&
               isFlat(start.getType())) {
      if (std::optional<Reduction> reduction = findReduction(cast<CallInst>(start), loops))
        byLoop[loops.getLoopFor(reduction->running[0]->getParent())].values.push_back(*reduction);
    }

  byLoop.remove_if([&](auto &entry) {
    return carriesOtherState(*entry.first, entry.second.values, analyses.evolution);
  });
  return byLoop;
}

} // namespace ompjit::lowering::cpu
