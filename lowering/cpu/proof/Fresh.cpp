#include "lowering/cpu/proof/Fresh.h"

#include "lowering/cpu/analysis/Accesses.h"
#include "lowering/cpu/proof/Ranges.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

#include <map>
#include <numeric>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// These bound the time of a proof.
constexpr uint64_t mostElements = 1 << 14, mostBlockVisits = 1 << 16;

class Walk {
public:
  Walk(AllocaInst &memory, ArrayRef<Instruction *> all, int64_t elementSize, size_t elements,
       Loop &loop, Analyses &analyses)
      : analyses(analyses), ranges(analyses.evolution), elementSize(elementSize), exposed(elements),
        stored(elements) {
    ScalarEvolution &evolution = analyses.evolution;
    LoopBlocksRPO order(&loop);
    order.perform(&analyses.loops);
    hasFailed = containsIrreducibleCFG<const BasicBlock *>(order, analyses.loops);
    SmallPtrSet<Instruction *, 32> wanted(from_range, all);
    for (BasicBlock *block : order) {
      Loop *own = analyses.loops.getLoopFor(block);
      bodies[own].push_back(block);
      if (own != &loop && own->getHeader() == block)
        bodies[own->getParentLoop()].push_back(block);
      for (Instruction &access : *block)
        if (wanted.contains(&access)) {
          accesses[block].emplace_back(&access, evolution.removePointerBase(evolution.getSCEV(
                                                    getLoadStorePointerOperand(&access))));
          hasFailed |=
              evolution.getPointerBase(evolution.getSCEV(getLoadStorePointerOperand(&access))) !=
              evolution.getSCEV(&memory);
          for (Loop *around = own; around; around = around->getParentLoop())
            touching.insert(around);
        }
    }
  }

  bool readsOnlyItsOwn(Loop &loop) {
    const SCEV *length = findLength(loop);
    if (holds(loop) || !length)
      return !mayCarry();

    exposed.reset();
    stored.reset();
    unsigned width = length->getType()->getIntegerBitWidth();
    ConstantRange possible = analyses.evolution.getSignedRange(length);
    auto holdsFrom = [&](const APInt &first, const APInt &end) {
      ConstantRange values = ConstantRange(first, end).intersectWith(possible);
      ranges.supposed.emplace(length, values);
      return values.isEmptySet() || holds(loop);
    };
    // Once a length overruns the array, all longer ones are likely to end in the same way.
    APInt lowest = APInt::getSignedMinValue(width), least = possible.getSignedMin();
    auto elements = int64_t(exposed.size());
    if (least.slt(-elements) || least.sgt(elements))
      least = 0;
    APInt next = least;
    for (overruns = false; !overruns && next.sle(elements); ++next)
      if (!holdsFrom(next, next + 1))
        return false;
    return holdsFrom(next, lowest) && holdsFrom(lowest, least);
  }

private:
  /// What no iteration stores is undefined in all of them.
  bool mayCarry() const { return hasFailed || exposed.anyCommon(stored); }

  bool holds(Loop &loop) {
    arriving.clear();
    runOnce(loop, BitVector(exposed.size()));
    return !mayCarry();
  }

  /// The one unknown on which the trip counts depend, if it stays the same during an iteration.
  const SCEV *findLength(const Loop &loop) {
    SetVector<const SCEV *> parts;
    for (const Loop *inner : touching)
      if (const SCEV *count = analyses.evolution.getSymbolicMaxBackedgeTakenCount(inner);
          inner != &loop && loop.contains(inner) && !isa<SCEVCouldNotCompute>(count))
        parts.insert(count);
    const SCEV *length = nullptr;
    for (size_t next = 0; next < parts.size(); ++next) {
      const SCEV *part = parts[next];
      // A default integer arrives in a wider slot.
      const auto *unknown =
          dyn_cast<SCEVUnknown>(isa<SCEVTruncateExpr>(part) ? part->operands().front() : part);
      if (!unknown) {
        parts.insert_range(part->operands());
        continue;
      }
      constexpr unsigned narrowest = 32;
      auto *source = dyn_cast<Instruction>(unknown->getValue());
      if (length || !part->getType()->isIntegerTy() ||
          part->getType()->getIntegerBitWidth() < narrowest ||
          (source && loop.contains(source) &&
           analyses.loops.getLoopFor(source->getParent()) != &loop))
        return nullptr;
      length = part;
    }
    return length;
  }

  void reach(BasicBlock *block, const BitVector &written) {
    if (auto [entry, isFirst] = arriving.try_emplace(block, written); !isFirst)
      entry->second &= written;
  }

  std::optional<BitVector> take(BasicBlock *block) {
    auto entry = arriving.find(block);
    if (entry == arriving.end())
      return std::nullopt;
    BitVector written = std::move(entry->second);
    arriving.erase(entry);
    return written;
  }

  void runOnce(Loop &loop, BitVector written) {
    for (BasicBlock *block : bodies[&loop]) {
      if (block != loop.getHeader()) {
        std::optional<BitVector> next = take(block);
        if (!next)
          continue;
        written = std::move(*next);
      }
      hasFailed |= ++visits > mostBlockVisits;
      if (hasFailed)
        return;
      if (Loop *own = analyses.loops.getLoopFor(block); own != &loop)
        runAll(*own, written);
      else
        runBlock(*block, written);
    }
  }

  void runAll(Loop &loop, const BitVector &onEntry) {
    if (!touching.contains(&loop) || onEntry.all()) {
      SmallVector<BasicBlock *> exits;
      loop.getExitBlocks(exits);
      for (BasicBlock *exit : exits)
        reach(exit, onEntry);
      return;
    }
    const SCEV *count = analyses.evolution.getSymbolicMaxBackedgeTakenCount(&loop);
    ConstantRange last =
        isa<SCEVCouldNotCompute>(count) ? ConstantRange::getFull(64) : ranges.of(count);
    bool isKnown = last.getUnsignedMax().ult(mostElements) || !last.getUnsignedMin().isZero();
    uint64_t followed = 1;
    auto valuesFrom = [&](BasicBlock *source) {
      SmallVector<std::pair<const Value *, ConstantRange>, 2> values;
      for (PHINode &phi : loop.getHeader()->phis())
        if (source && phi.getType()->isIntegerTy() &&
            isa<SCEVUnknown>(analyses.evolution.getSCEV(&phi)))
          values.emplace_back(
              &phi, ranges.of(analyses.evolution.getSCEV(phi.getIncomingValueForBlock(source))));
      return values;
    };
    auto values = valuesFrom(loop.getLoopPredecessor());
    std::optional<BitVector> written = onEntry;
    for (uint64_t trip = 0; written && trip <= followed && last.getUnsignedMax().uge(trip);
         ++trip) {
      // The set only grows, so one trip with an unknown counter stands for all that are left.
      if (trip < followed) {
        ranges.trips[&loop] = trip;
        ranges.carried.insert_range(values);
      }
      runOnce(loop, std::move(*written));
      BasicBlock *latch = loop.getLoopLatch();
      if (trip < followed && trip <= exposed.size() &&
          (isKnown || (latch && ranges.successorOf(*latch))))
        ++followed;
      values = valuesFrom(latch);
      ranges.trips.erase(&loop);
      for (PHINode &phi : loop.getHeader()->phis())
        ranges.carried.erase(&phi);
      written = take(loop.getHeader());
    }
  }

  void runBlock(BasicBlock &block, BitVector &written) {
    for (auto [access, address] : accesses[&block]) {
      ConstantRange offsets = ranges.of(address);
      const APInt *offset = offsets.getSingleElement();
      int64_t bytes = accessSize(*access);
      if (offsets.getUnsignedMin().ugt(written.size() * elementSize - bytes)) {
        // No correct program comes this way.
        if (isa<StoreInst>(access))
          return void(overruns = true);
        continue;
      }
      if (!offset || offset->urem(elementSize)) {
        if (isa<StoreInst>(access))
          stored.set();
        else
          exposed |= BitVector(written).flip();
        continue;
      }
      uint64_t first = offset->getZExtValue() / elementSize;
      for (uint64_t element : seq(first, first + bytes / elementSize))
        if (isa<StoreInst>(access))
          stored[element] = written[element] = true;
        else if (!written[element])
          exposed.set(element);
    }
    BasicBlock *only = ranges.successorOf(block);
    for (BasicBlock *next : successors(&block))
      if (!only || next == only)
        reach(next, written);
  }

  Analyses &analyses;
  Ranges ranges;
  int64_t elementSize;
  /// The blocks of each loop, with the headers of those directly inside it, in the order they run.
  std::map<const Loop *, SmallVector<BasicBlock *>> bodies;
  DenseMap<BasicBlock *, SmallVector<std::pair<Instruction *, const SCEV *>, 2>> accesses;
  SmallPtrSet<const Loop *, 8> touching;
  DenseMap<BasicBlock *, BitVector> arriving; ///< What is written on all ways to each block so far.
  BitVector exposed, stored;
  uint64_t visits = 0;
  bool hasFailed = false, overruns = false;
};

} // namespace

bool isFreshInEachIteration(AllocaInst &memory, Loop &loop, Analyses &analyses) {
  MemoryUses uses(memory);
  std::optional<TypeSize> bytes = memory.getAllocationSize(memory.getDataLayout());
  if (!bytes || !uses.escapes.empty() || !all_of(uses.accesses, [&](Instruction *access) {
        return isa<LoadInst, StoreInst>(access) && loop.contains(access) &&
               uint64_t(accessSize(*access)) <= *bytes;
      }))
    return false;
  // The variable of a procedure that was inlined begins anew with each call.
  if (any_of(memory.users(), [&](User *user) {
        auto *start = dyn_cast<IntrinsicInst>(user);
        return start && start->getIntrinsicID() == Intrinsic::lifetime_start &&
               loop.contains(start) && all_of(uses.accesses, [&](Instruction *access) {
                 return analyses.dominators.dominates(start, access);
               });
      }))
    return true;

  auto elementSize = int64_t(*bytes);
  for (Instruction *access : uses.accesses)
    elementSize = std::gcd(elementSize, accessSize(*access));
  return *bytes / elementSize <= mostElements &&
         Walk(memory, uses.accesses, elementSize, *bytes / elementSize, loop, analyses)
             .readsOnlyItsOwn(loop);
}

} // namespace ompjit::lowering::cpu
