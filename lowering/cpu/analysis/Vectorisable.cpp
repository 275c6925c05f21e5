#include "lowering/cpu/analysis/Vectorisable.h"

#include "abi/LibraryFunctions.h"
#include "lowering/cpu/math/Math.h"
#include "lowering/cpu/prepare/Recurrences.h"
#include "lowering/cpu/prepare/Reductions.h"
#include "lowering/cpu/prepare/Reports.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Bounds the time that the analyses and the back end spend on one loop.
constexpr size_t maxInstructions = 25000;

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

/// Whether each lane may make a call in turn, between the other lanes' statements. The facts of a
/// loop that threads share say that the order of its calls means nothing. But the calls of one
/// output statement must stay together, and the engine's are made by a thread as a whole.
bool mayInterleave(const CallInst &call, const Loop &loop) {
  const Function *callee = call.getCalledFunction();
  if (!callee || call.isConvergent() || call.doesNotReturn() || !markers::isParallel(loop))
    return false;
  using enum abi::Effect;
  return !callee->isDeclaration() || isa<MemIntrinsic>(call) ||
         is_contained({Pure, Arguments, Allocates, Frees},
                      abi::findLibraryFunction(callee->getName()).effect);
}

bool canWiden(const Instruction &instruction, const Loop &loop, const LoopInfo &loops) {
  if (isHint(instruction) || isStackMark(instruction) || isa<AllocaInst>(instruction))
    return true;
  if (!fitsInLane(instruction.getType()) ||
      !all_of(instruction.operand_values(),
              [](const Value *operand) { return fitsInLane(operand->getType()); }))
    return false;
  if (isa<LoadInst, StoreInst>(instruction))
    return isPlainAccess(instruction);
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return none_of(call->args(),
                   [](const Use &argument) { return argument->getType()->isStructTy(); }) &&
           (isReport(*call) || isRecurrence(*call) || mayInterleave(*call, loop) ||
            (call->getCalledFunction() && call->doesNotAccessMemory() && !call->isConvergent() &&
             !call->getType()->isVoidTy()));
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

} // namespace

bool runsPerLane(const Instruction &instruction) {
  return isa<AtomicRMWInst>(instruction) ||
         (isa<CallInst>(instruction) && instruction.mayReadOrWriteMemory() &&
          !isHint(instruction) && !isStackMark(instruction));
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
    if (!canWiden(*instruction, loop, analyses.loops))
      return refuse(isa<CallInst>(instruction) ? "it calls {0}"
                    : instruction->isAtomic()  ? "lanes cannot share its atomic operation on {0}"
                                               : "an operation has no vector form",
                    instruction);

  Refusal refusal{};
  auto privates = findPrivates(loop, analyses, refusal);
  if (!privates)
    return refuse(refusal.reason, refusal.blame);
  LaneNeeds needs{std::move(*privates)};
  for (Instruction &memory : loop.getHeader()->getParent()->getEntryBlock())
    if (unsigned count = accumulatorsFor(memory, loop))
      needs.accumulators = needs.accumulators ? std::min(needs.accumulators, count) : count;
  return needs;
}

} // namespace ompjit::lowering::cpu
