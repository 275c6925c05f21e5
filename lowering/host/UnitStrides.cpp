#include "lowering/host/UnitStrides.h"

#include "abi/Descriptor.h"
#include "lowering/ir/Analyses.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// A second version of a longer loop would take too long to compile.
constexpr size_t maxInstructions = 600;
/// From a descriptor's base address.
constexpr int64_t strideOffset =
    int64_t{abi::descriptor::wordOf(0, abi::descriptor::Stride)} * abi::descriptor::wordBytes;

/// For each stride, the bytes of an element.
using UnitStrides = SmallMapVector<Value *, uint64_t, 8>;

LoadInst *asLoad(const SCEV *expression) {
  const auto *unknown = dyn_cast<SCEVUnknown>(expression);
  return unknown ? dyn_cast<LoadInst>(unknown->getValue()) : nullptr;
}

/// The first stride of a descriptor, if `address` moves by just that in each iteration, either way.
LoadInst *firstStrideOf(const SCEV *address, const Loop &loop, ScalarEvolution &evolution) {
  const auto *walk = dyn_cast<SCEVAddRecExpr>(address);
  if (!walk || walk->getLoop() != &loop)
    return nullptr;
  const SCEV *step = walk->getStepRecurrence(evolution);
  LoadInst *base = asLoad(evolution.getPointerBase(walk));
  LoadInst *stride = asLoad(step) ? asLoad(step) : asLoad(evolution.getNegativeSCEV(step));
  return base && stride &&
                 stride->getPointerOperand()->getPointerOffsetFrom(
                     base->getPointerOperand(), base->getDataLayout()) == strideOffset
             ? stride
             : nullptr;
}

UnitStrides findUnitStrides(const Loop &loop, ScalarEvolution &evolution) {
  UnitStrides strides;
  for (Instruction *access : accessesOf(loop)) {
    const DataLayout &layout = access->getDataLayout();
    Value *address = getLoadStorePointerOperand(access);
    LoadInst *stride = firstStrideOf(evolution.getSCEV(address), loop, evolution);
    if (!stride)
      continue;
    // An element ends where the last of its parts does, such as an imaginary one.
    int64_t offset = 0;
    GetPointerBaseWithConstantOffset(address, offset, layout);
    uint64_t end = std::max<int64_t>(offset, 0) + layout.getTypeAllocSize(getLoadStoreType(access));
    strides[stride] = std::max(strides[stride], end);
  }
  return strides;
}

/// Whether the vectoriser could take the loop, if its strides were known.
bool mayGetVectors(const Loop &loop) {
  SmallVector<Instruction *, 0> body = instructionsOf(loop);
  auto isOpaqueCall = [](Instruction *instruction) {
    return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
           instruction->mayHaveSideEffects();
  };
  return body.size() <= maxInstructions && none_of(body, isOpaqueCall) && loop.isSafeToClone() &&
         loop.getExitingBlock() && loop.getExitBlock();
}

void version(Loop &loop, const UnitStrides &strides, Analyses &analyses) {
  BasicBlock *test = loop.getLoopPreheader(), *exiting = loop.getExitingBlock();
  BasicBlock *exit = loop.getExitBlock();
  BasicBlock *general =
      SplitBlock(test, test->getTerminator(), &analyses.dominators, &analyses.loops);
  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> blocks;
  Loop *unit = cloneLoopWithPreheader(general, test, &loop, copies, ".unit", &analyses.loops,
                                      &analyses.dominators, blocks);
  IRBuilder<> builder(test->getTerminator());
  SmallVector<Value *> tests;
  for (auto [stride, bytes] : strides) {
    copies[stride] = ConstantInt::get(stride->getType(), bytes);
    // An array that is absent or unallocated may have any stride, even an undefined one.
    tests.push_back(builder.CreateICmpEQ(builder.CreateFreeze(stride), copies[stride]));
  }
  remapInstructionsInBlocks(blocks, copies);
  ReplaceInstWithInst(test->getTerminator(), BranchInst::Create(unit->getLoopPreheader(), general,
                                                                builder.CreateAnd(tests)));
  for (PHINode &result : exit->phis()) {
    analyses.evolution.forgetLcssaPhiWithNewPredecessor(&loop, &result);
    Value *value = result.getIncomingValueForBlock(exiting), *copy = copies.lookup(value);
    result.addIncoming(copy ? copy : value, cast<BasicBlock>(copies[exiting]));
  }
  analyses.dominators.changeImmediateDominator(exit, test);
  // Vectors would be of no use to the general version, and take long to compile.
  addStringMetadataToLoop(&loop, "llvm.loop.isvectorized", 1);
}

} // namespace

bool versionForUnitStrides(Function &function) {
  if (!hasLoop(function))
    return false;
  Analyses analyses(function);
  bool changed = false;
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !mayGetVectors(*loop))
      continue;
    UnitStrides strides = findUnitStrides(*loop, analyses.evolution);
    if (strides.empty())
      continue;
    changed = true;
    simplifyLoop(loop, &analyses.dominators, &analyses.loops, &analyses.evolution,
                 &analyses.assumptions, nullptr, /*PreserveLCSSA=*/false);
    formLCSSA(*loop, analyses.dominators, &analyses.loops, &analyses.evolution);
    if (loop->isLoopSimplifyForm() && loop->isInnermost() && mayGetVectors(*loop))
      version(*loop, strides, analyses);
  }
  return changed;
}

} // namespace ompjit::lowering
