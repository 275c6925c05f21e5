#include "lowering/cpu/analysis/Vectorisable.h"

#include "lowering/cpu/analysis/Accesses.h"
#include "lowering/cpu/math/Math.h"
#include "lowering/cpu/prepare/Reductions.h"
#include "lowering/cpu/prepare/Reports.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Bounds the time that the analyses and the back end spend on one loop.
constexpr size_t maxInstructions = 6000;
/// For one lane.
constexpr uint64_t maxPrivateBytes = 8 << 10;

bool fitsInLane(Type *type) {
  if (auto *fields = dyn_cast<StructType>(type))
    return all_of(fields->elements(), fitsInLane);
  return type->isVoidTy() || type->isLabelTy() || type->isPointerTy() || type->isFloatTy() ||
         type->isDoubleTy() || (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

bool isPlainAccess(const Instruction &access) {
  Type *type = getLoadStoreType(&access);
  uint64_t bits = access.getDataLayout().getTypeSizeInBits(type);
  // An element of a vector store is written whole.
  const auto *store = dyn_cast<StoreInst>(&access);
  bool isRelaxed = store && !isStrongerThanMonotonic(store->getOrdering());
  return (!access.isAtomic() || isRelaxed) && !access.isVolatile() && !type->isStructTy() &&
         bits >= 8 && isPowerOf2_64(bits);
}

bool canWiden(const Instruction &instruction, const LoopInfo &loops) {
  if (isHint(instruction))
    return true;
  if (!fitsInLane(instruction.getType()) ||
      !all_of(instruction.operand_values(),
              [](const Value *operand) { return fitsInLane(operand->getType()); }))
    return false;
  if (isa<LoadInst, StoreInst>(instruction))
    return isPlainAccess(instruction);
  if (isReport(instruction))
    return none_of(instruction.operand_values(),
                   [](const Value *operand) { return operand->getType()->isStructTy(); });
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return call->getCalledFunction() && call->doesNotAccessMemory() && !call->isConvergent() &&
           !call->getType()->isVoidTy() && none_of(call->args(), [](const Use &argument) {
             return argument->getType()->isStructTy();
           });
  // A stronger order, or a value that an inner loop tests, could be part of a lock, on which lanes
  // would wait for one another.
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->getOrdering() == AtomicOrdering::Monotonic &&
           (update->use_empty() || markers::isIndependent(*loops.getLoopFor(update->getParent())));
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, PHINode, BranchInst,
             GetElementPtrInst, FreezeInst, ExtractValueInst, InsertValueInst>(instruction);
}

bool isStructured(Loop &loop, Analyses &analyses) {
  LoopBlocksRPO order(&loop);
  order.perform(&analyses.loops);
  return !containsIrreducibleCFG<const BasicBlock *>(order, analyses.loops) &&
         loop.isRecursivelyLCSSAForm(analyses.dominators, analyses.loops) &&
         all_of(loop.getLoopsInPreorder(), [](Loop *inner) { return inner->isLoopSimplifyForm(); });
}

/// Whether `write` can reach memory whose address has escaped.
bool mayReach(Instruction &write, Instruction &memory, AAResults &aliases) {
  const Value *object = getUnderlyingObject(MemoryLocation::get(&write).Ptr, 0);
  if (const auto *cast = dyn_cast<IntToPtrInst>(object))
    object = cast->getOperand(0);
  const auto *load = dyn_cast<LoadInst>(object);
  bool isParameter = load && isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
  return !isParameter &&
         isModSet(aliases.getModRefInfo(&write, MemoryLocation::getBeforeOrAfter(&memory)));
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

/// The loop's facts say that an iteration relies on nothing that another has left in a private
/// array. The copies can replace one that is touched only inside the loop, element by element.
std::optional<PrivateArray> asScratch(AllocaInst &memory, ArrayRef<Instruction *> accesses,
                                      const Loop &loop) {
  if (!all_of(accesses, [&](Instruction *access) {
        return loop.contains(access) && isa<LoadInst, StoreInst>(access);
      }))
    return std::nullopt;
  int64_t size = accessSize(*accesses.front());
  if (memory.getAlign() < size || !all_of(accesses, [&](Instruction *access) {
        return accessSize(*access) == size && getLoadStoreAlignment(access) >= size;
      }))
    return std::nullopt;
  return PrivateArray{&memory, size, SmallVector<Instruction *>(accesses)};
}

} // namespace

bool runsPerLane(const Instruction &instruction) {
  return isa<AtomicRMWInst>(instruction) || isReport(instruction);
}

bool hasVectorForm(const CallInst &call) {
  return isMathCall(call) || call.getIntrinsicID() == Intrinsic::arithmetic_fence ||
         (isTriviallyVectorizable(call.getIntrinsicID()) && !call.getType()->isStructTy());
}

std::optional<LaneNeeds> checkLanes(const CountedLoop &counted, Analyses &analyses, Refusal *why) {
  auto refuse = [&](const char *reason, const Instruction *blame = nullptr) {
    if (why)
      *why = {reason, blame};
    return std::nullopt;
  };
  Loop &loop = *counted.loop;
  SmallVector<Instruction *, 0> body = instructionsOf(loop);
  if (body.size() > maxInstructions)
    return refuse("its body is too long");
  if (!isStructured(loop, analyses))
    return refuse("its body jumps into the middle of a loop");
  for (Instruction *instruction : body)
    if (!canWiden(*instruction, analyses.loops))
      return refuse(isa<CallInst>(instruction) ? "it calls {0}"
                    : instruction->isAtomic()  ? "lanes cannot share its atomic operation on {0}"
                                               : "an operation has no vector form",
                    instruction);
  auto writes = make_filter_range(body, IsaPred<StoreInst, AtomicRMWInst>);

  LaneNeeds needs;
  for (Instruction &memory : instructions(*loop.getHeader()->getParent())) {
    if (!isOwnMemory(memory))
      continue;
    if (unsigned count = accumulatorsFor(memory, loop)) {
      needs.accumulators = needs.accumulators ? std::min(needs.accumulators, count) : count;
      continue;
    }
    if (markers::isSharedIn(memory, loop))
      continue;
    MemoryUses uses(memory);
    if (!uses.escapes.empty()) {
      for (Instruction *write : writes)
        if (mayReach(*write, memory, analyses.aliases))
          return refuse("its store to {0} may reach private memory through a pointer", write);
    } else if (any_of(uses.accesses, [&](Instruction *access) {
                 return isa<StoreInst>(access) && loop.contains(access);
               })) {
      auto *variable = dyn_cast<AllocaInst>(&memory);
      std::optional<TypeSize> bytes =
          variable ? variable->getAllocationSize(memory.getDataLayout()) : std::nullopt;
      if (!bytes)
        return refuse(
            "each lane needs a copy of {0}, whose size is not known until a launch has shown it",
            &memory);
      if (*bytes > maxPrivateBytes)
        return refuse("{0} is too large for each lane to have a copy", &memory);
      std::optional<PrivateArray> scratch = asScratch(*variable, uses.accesses, loop);
      if (!scratch || mayKeepElements(uses.accesses, loop, analyses.evolution))
        return refuse(
            "each lane needs a copy of {0}, which is used outside the loop or as several types",
            &memory);
      needs.privateArrays.push_back(std::move(*scratch));
    }
  }
  return needs;
}

} // namespace ompjit::lowering::cpu
