#include "lowering/cpu/proof/Independence.h"

#include "lowering/cpu/prepare/Recurrences.h"
#include "lowering/cpu/prepare/Reductions.h"
#include "lowering/cpu/prepare/Reports.h"
#include "lowering/cpu/proof/Fresh.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// These bound the time of a proof, and that of its checks.
constexpr size_t mostComparisons = 1 << 14, mostChecks = 96, instructionsPerCheck = 4;

bool isIntegerSum(const Instruction &access) {
  const auto *update = dyn_cast<AtomicRMWInst>(&access);
  return update && update->getOperation() == AtomicRMWInst::Add && update->use_empty();
}

/// The accesses that have one base address and the same claims about aliasing.
struct Array {
  struct Place {
    Reference reference;
    Instruction *access; ///< One that writes, if any there does.
    bool isWritten() const { return !isa<LoadInst>(access); }
  };

  const SCEV *base = nullptr;
  SmallVector<Instruction *> accesses;
  Instruction *write = nullptr;
  /// Each address, and then as few as cover them all. Both are filled in when first needed.
  SmallVector<Place, 0> places, hulls;
};

class Prover {
public:
  Prover(Loop &loop, Analyses &analyses, Proof *proof)
      : loop(loop), analyses(analyses), proof(proof), meetings(loop, analyses) {}

  std::optional<Refusal> run() {
    if (std::optional<Refusal> refusal = gather())
      return refusal;
    for (Array &array : make_second_range(arrays))
      if (array.write)
        if (std::optional<Refusal> refusal = examine(array))
          return refusal;
    // A long body pays for more.
    if (proof && proof->conditions.meetings.size() >
                     std::max(mostChecks, instructionsOf(loop).size() / instructionsPerCheck))
      return Refusal{"too many of its arrays may overlap"};
    return std::nullopt;
  }

private:
  const SCEV *addressOf(Instruction &access) {
    return analyses.evolution.getSCEV(const_cast<Value *>(MemoryLocation::get(&access).Ptr));
  }

  bool runsOnce(const Instruction &statement) const {
    return proof && analyses.loops.getLoopFor(statement.getParent()) == &loop;
  }

  /// Whether `memory` is made in the loop, and no other iteration can learn its address.
  bool isTemporary(Value *memory) {
    auto *maker = dyn_cast<Instruction>(memory);
    return proof && maker && loop.contains(maker) &&
           isReachedOnlyByName(analyses.evolution.getSCEV(maker));
  }

  std::optional<Refusal> gather() {
    bool hasReport = false;
    for (Instruction *instruction : instructionsOf(loop)) {
      if (!instruction->mayReadOrWriteMemory() || isHint(*instruction) ||
          isRecurrence(*instruction) || (proof && isStackMark(*instruction)) ||
          (calls(*instruction, "malloc") && isTemporary(instruction)) ||
          (calls(*instruction, "free") && isTemporary(instruction->getOperand(0))))
        continue;
      if (isReport(*instruction) && runsOnce(*instruction) &&
          readsUnchangedMemory(cast<CallInst>(*instruction), loop, analyses) &&
          !std::exchange(hasReport, true))
        continue;
      if (isa<CallInst>(instruction))
        return Refusal{isReport(*instruction) ? "its output must stay in order" : "it calls {0}",
                       instruction};
      auto *update = dyn_cast<AtomicRMWInst>(instruction);
      if (instruction->isVolatile() ||
          (update ? !proof || update->getOrdering() != AtomicOrdering::Monotonic
                  : instruction->isAtomic() || !isa<LoadInst, StoreInst>(instruction)))
        return Refusal{"it has an atomic operation", instruction};

      const SCEV *base = analyses.evolution.getPointerBase(addressOf(*instruction));
      if (AllocaInst *memory = stackArrayAt(base); memory && accumulatorsFor(*memory, loop))
        continue;
      if (isa<SCEVUnknown>(base) && isTemporary(cast<SCEVUnknown>(base)->getValue()))
        continue;
      AAMDNodes claims = instruction->getAAMetadata();
      Array &array = arrays[{base, claims.TBAA, claims.Scope, claims.NoAlias}];
      array.base = base;
      array.accesses.push_back(instruction);
      if (!array.write && !isa<LoadInst>(instruction))
        array.write = instruction;
    }
    return std::nullopt;
  }

  static AllocaInst *stackArrayAt(const SCEV *base) {
    return isa<SCEVUnknown>(base) ? dyn_cast<AllocaInst>(cast<SCEVUnknown>(base)->getValue())
                                  : nullptr;
  }

  /// LLVM gives up on following an address that has many uses.
  bool isReachedOnlyByName(const SCEV *base) {
    auto [entry, isNew] = onlyByName.try_emplace(base);
    auto *memory = isa<SCEVUnknown>(base)
                       ? dyn_cast<Instruction>(cast<SCEVUnknown>(base)->getValue())
                       : nullptr;
    if (isNew && memory && (isa<AllocaInst>(memory) || calls(*memory, "malloc")))
      entry->second = MemoryUses(*memory).escapes.empty();
    return entry->second;
  }

  bool mayOverlap(const Array &written, const Array &other) {
    return (written.base == other.base ||
            (!isReachedOnlyByName(written.base) && !isReachedOnlyByName(other.base))) &&
           analyses.mayOverlap(*written.write, *other.accesses.front(), loop);
  }

  /// Compares what is written through `array` with all that may overlap it.
  std::optional<Refusal> examine(Array &array) {
    AllocaInst *memory = stackArrayAt(array.base);
    if (proof && is_contained(proof->scratch, memory))
      return std::nullopt;
    for (Array &other : make_second_range(arrays)) {
      if (&other != &array && !mayOverlap(array, other))
        continue;
      // A private array is better copied than checked.
      Instruction *blame = findMeeting(array, other, proof && proof->outermostChecked && !memory);
      if (!blame || (&other == &array && staysInOrder(array)))
        continue;
      if (comparisons > mostComparisons)
        return Refusal{"it has too many accesses to compare"};
      if (memory && proof && isFreshInEachIteration(*memory, loop, analyses)) {
        proof->scratch.push_back(memory);
        return std::nullopt;
      }
      if (other.base != array.base)
        return Refusal{"{0} may overlap an array that it stores to", blame};
      return Refusal{isa<LoadInst>(blame)
                         ? "one iteration may touch the element of {0} that another stores"
                         : "two iterations may store to the same element of {0}",
                     blame};
    }
    return std::nullopt;
  }

  /// Sums of integers give the same in any order.
  bool staysInOrder(const Array &array) const {
    auto isLikeWrite = [&](Instruction *access) {
      return isIntegerSum(*access) && access->getType() == array.write->getType();
    };
    return proof && !stackArrayAt(array.base) &&
           ((array.accesses.size() == 1 && runsOnce(*array.write)) ||
            all_of(array.accesses, isLikeWrite));
  }

  void describe(Array &array) {
    if (!array.places.empty())
      return;
    MapVector<std::pair<const SCEV *, int64_t>, Instruction *> distinct;
    for (Instruction *access : array.accesses) {
      auto bytes = int64_t(MemoryLocation::get(access).Size.getValue());
      Instruction *&known = distinct[{addressOf(*access), bytes}];
      known = !known || isa<LoadInst>(known) ? access : known;
    }
    for (auto [where, access] : distinct) {
      Array::Place place{meetings.describe(where.first, where.second), access};
      array.places.push_back(place);
      if (none_of(array.hulls, [&](Array::Place &hull) {
            return hull.isWritten() == place.isWritten() &&
                   meetings.merge(hull.reference, place.reference);
          }))
        array.hulls.push_back(place);
    }
  }

  /// An access of `other` that may touch what another iteration writes through `written`.
  Instruction *findMeeting(Array &written, Array &other, bool mayCheck) {
    describe(written);
    describe(other);
    bool isOneArray = written.base == other.base;
    Conditions conditions;
    auto compare = [&](ArrayRef<Array::Place> writes, ArrayRef<Array::Place> others,
                       Conditions *checks) -> Instruction * {
      for (const Array::Place &write : writes)
        for (const Array::Place &place : others)
          if (write.isWritten() &&
              (++comparisons > mostComparisons ||
               !meetings.areApart(write.reference, place.reference, isOneArray, checks,
                                  mayCheck ? *proof->outermostChecked : loop)))
            return place.access;
      return nullptr;
    };
    // Hulls are few, but cannot show that interleaved accesses miss one another.
    if (isOneArray && !compare(written.hulls, other.hulls, nullptr))
      return nullptr;
    Conditions *checks = mayCheck ? &conditions : nullptr;
    Instruction *blame = isOneArray ? compare(written.places, other.places, checks)
                                    : compare(written.hulls, other.hulls, checks);
    if (!blame && mayCheck)
      proof->conditions.add(conditions);
    return blame;
  }

  Loop &loop;
  Analyses &analyses;
  Proof *proof;
  Meetings meetings;
  MapVector<std::tuple<const SCEV *, MDNode *, MDNode *, MDNode *>, Array> arrays;
  DenseMap<const SCEV *, bool> onlyByName;
  size_t comparisons = 0;
};

} // namespace

std::optional<Refusal> findDependence(Loop &loop, Analyses &analyses, Proof *proof) {
  return Prover(loop, analyses, proof).run();
}

} // namespace ompjit::lowering::cpu
