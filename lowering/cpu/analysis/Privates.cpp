#include "lowering/cpu/analysis/Privates.h"

#include "lowering/cpu/analysis/Accesses.h"
#include "lowering/cpu/prepare/Reductions.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

#include <numeric>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// For one lane. The copies of more would fit in no cache.
constexpr uint64_t maxPrivateBytes = 1 << 20;
constexpr int64_t mostOffsets = 10;

/// Whether `write` can reach memory whose address has escaped.
bool mayReach(Instruction &write, Instruction &memory, AAResults &aliases) {
  if (!isa<CallInst>(write)) {
    const Value *object = getUnderlyingObject(MemoryLocation::get(&write).Ptr, 0);
    if (const auto *cast = dyn_cast<IntToPtrInst>(object))
      object = cast->getOperand(0);
    if (const auto *load = dyn_cast<LoadInst>(object);
        load && isa<Argument>(getUnderlyingObject(load->getPointerOperand())))
      return false; // It is one of the kernel's parameters.
  }
  return isModSet(aliases.getModRefInfo(&write, MemoryLocation::getBeforeOrAfter(&memory)));
}

/// Whether a later run of a `simd` loop could read what this run leaves in the array, since an
/// ordinary loop repeats it and its iterations choose different elements.
bool mayKeepElements(ArrayRef<Instruction *> accesses, const Loop &loop,
                     ScalarEvolution &evolution) {
  const Loop *around = loop.getParentLoop();
  while (around && markers::isIndependent(*around))
    around = around->getParentLoop();
  auto differsByIteration = [&](const SCEV *part) {
    const auto *series = dyn_cast<SCEVAddRecExpr>(part);
    return series ? series->getLoop() == &loop
                  : isa<SCEVUnknown>(part) && !evolution.isLoopInvariant(part, &loop);
  };
  return around && any_of(make_filter_range(accesses, IsaPred<StoreInst>), [&](Instruction *store) {
           return SCEVExprContains(evolution.getSCEV(getLoadStorePointerOperand(store)),
                                   differsByIteration);
         });
}

/// The size of the widest access, if none can straddle two such units. Else 0.
int64_t findElementSize(const PrivateArray &array) {
  int64_t widest = 0;
  for (Instruction *access : array.uses.accesses) {
    if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAlignment(access) < accessSize(*access))
      return 0;
    widest = std::max(widest, accessSize(*access));
  }
  auto *variable = dyn_cast<AllocaInst>(array.memory);
  return array.uses.escapes.empty() && (!variable || variable->getAlign() >= widest) ? widest : 0;
}

std::optional<uint64_t> constantSizeOf(Instruction &memory) {
  if (auto *variable = dyn_cast<AllocaInst>(&memory))
    return variable->getAllocationSize(memory.getDataLayout());
  auto *bytes = dyn_cast<ConstantInt>(memory.getOperand(0));
  return bytes ? std::optional(bytes->getZExtValue()) : std::nullopt;
}

/// The values `first + k * step`, for any integer k.
struct Progression {
  int64_t first = 0, step = 1;
};

Progression progressionOf(const SCEV *value) {
  constexpr unsigned mostBits = 24;
  if (const auto *constant = dyn_cast<SCEVConstant>(value);
      constant && constant->getAPInt().getSignificantBits() <= mostBits)
    return {constant->getAPInt().getSExtValue(), 0};
  if (const auto *product = dyn_cast<SCEVMulExpr>(value)) {
    Progression factor = progressionOf(product->getOperand(0));
    return {0, std::gcd(factor.first, factor.step)};
  }
  if (!isa<SCEVAddExpr, SCEVAddRecExpr>(value))
    return {};
  Progression sum{0, 0};
  for (auto [position, operand] : enumerate(value->operands())) {
    Progression term = progressionOf(operand);
    if (position && isa<SCEVAddRecExpr>(value))
      term = {0, std::gcd(term.first, term.step)};
    sum = {sum.first + term.first, std::gcd(sum.step, term.step)};
  }
  return sum;
}

} // namespace

std::optional<SmallVector<PrivateArray, 1>> findPrivates(Loop &loop, Analyses &analyses,
                                                         Refusal &why) {
  auto refuse = [&](const char *reason, const Instruction *blame) {
    why = {reason, blame};
    return std::nullopt;
  };
  auto isInside = [&](const Instruction *instruction) { return loop.contains(instruction); };
  auto writes = filter_to_vector(instructionsOf(loop), [](Instruction *instruction) {
    return instruction->mayWriteToMemory() && !isHint(*instruction) && !isStackMark(*instruction);
  });

  SmallVector<PrivateArray, 1> arrays;
  for (Instruction &memory : instructions(*loop.getHeader()->getParent())) {
    if (!isOwnMemory(memory) || accumulatorsFor(memory, loop) ||
        (markers::isSharedIn(memory, loop) && !isInside(&memory)))
      continue;
    PrivateArray array{&memory, MemoryUses(memory)};
    const MemoryUses &uses = array.uses;
    bool hasSize = (isa<AllocaInst>(memory) || calls(memory, "malloc")) &&
                   loop.isLoopInvariant(memory.getOperand(0));
    // Each lane makes such a call for itself.
    if (isInside(&memory) && isa<CallInst>(memory) && (!hasSize || !uses.escapes.empty()))
      continue;

    bool staysInside = all_of(uses.accesses, isInside) && all_of(uses.escapes, isInside);
    if (!uses.escapes.empty() && (!staysInside || !markers::isParallel(loop))) {
      for (Instruction *write : writes)
        if (mayReach(*write, memory, analyses.aliases))
          return refuse(isa<CallInst>(write)
                            ? "it calls {0}, which may change private memory"
                            : "its store to {0} may reach private memory through a pointer",
                        write);
      if (!isInside(&memory))
        continue;
    }
    if (!isInside(&memory) && uses.escapes.empty() &&
        none_of(uses.accesses,
                [&](Instruction *access) { return !isa<LoadInst>(access) && isInside(access); }))
      continue;

    if (!hasSize)
      return refuse("each lane needs a copy of {0}, whose size is not the same for all", &memory);
    array.bytes = constantSizeOf(memory);
    if (array.bytes > maxPrivateBytes)
      return refuse("{0} is too large for each lane to have a copy", &memory);
    array.elementSize = findElementSize(array);
    if (!staysInside || (!isInside(&memory) && !markers::isProven(loop) &&
                         mayKeepElements(uses.accesses, loop, analyses.evolution)))
      return refuse("each lane needs a copy of {0}, which is used outside the loop", &memory);
    arrays.push_back(std::move(array));
  }
  return arrays;
}

SmallVector<int64_t> fewOffsetsOf(Instruction &access, const PrivateArray &array,
                                  Analyses &analyses) {
  if (!array.bytes || !array.elementSize)
    return {};
  ScalarEvolution &evolution = analyses.evolution;
  const SCEV *offset = evolution.getMinusSCEV(
      evolution.getSCEV(getLoadStorePointerOperand(&access)), evolution.getSCEV(array.memory));
  if (isa<SCEVCouldNotCompute>(offset))
    return {};
  int64_t size = accessSize(access);
  auto [first, step] = progressionOf(offset);
  if (step % size != 0 || step == 0)
    std::tie(first, step) = std::pair(0, size);
  int64_t low = std::max<int64_t>(evolution.getSignedRangeMin(offset).getSExtValue(), 0);
  int64_t high = std::min<int64_t>(evolution.getSignedRangeMax(offset).getSExtValue(),
                                   int64_t(*array.bytes) - size);
  SmallVector<int64_t> offsets;
  if (low <= high && (high - low) / step < mostOffsets)
    for (int64_t next = low + mod(first - low, step); next <= high; next += step)
      offsets.push_back(next);
  return offsets;
}

} // namespace ompjit::lowering::cpu
