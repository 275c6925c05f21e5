#include "lowering/cpu/analysis/CountedLoop.h"

#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// What an induction variable holds in iteration `index`.
Value *inductionAt(IRBuilder<> &builder, Value *index, Value *start, Value *step, bool exact) {
  Type *wide = index->getType();
  Value *distance = builder.CreateMul(index, builder.CreateSExt(step, wide), "", false, exact);
  if (start->getType()->isPointerTy())
    return builder.CreatePtrAdd(start, distance);
  Value *sum = builder.CreateAdd(distance, builder.CreateSExt(start, wide), "", false, exact);
  return builder.CreateTrunc(sum, start->getType(), "", false, exact);
}

} // namespace

bool CountedLoop::canNormalise(Loop &loop, Analyses &analyses) {
  ScalarEvolution &evolution = analyses.evolution;
  BasicBlock *latch = loop.getLoopLatch();
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != latch ||
      !isa<BranchInst>(latch->getTerminator()) || !findDefsUsedOutsideOfLoop(&loop).empty())
    return false;

  Instruction *before = loop.getLoopPreheader()->getTerminator();
  SCEVExpander expander(evolution, "count");
  auto isExpandable = [&](const SCEV *value) {
    return !isa<SCEVCouldNotCompute>(value) && value->getType()->getIntegerBitWidth() <= 64 &&
           expander.isSafeToExpandAt(value, before);
  };
  return isExpandable(evolution.getBackedgeTakenCount(&loop)) &&
         all_of(loop.getHeader()->phis(), [&](PHINode &phi) {
           const auto *series = evolution.isSCEVable(phi.getType())
                                    ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi))
                                    : nullptr;
           return series && series->getLoop() == &loop && series->isAffine() &&
                  isExpandable(series->getOperand(1));
         });
}

bool CountedLoop::normalise(Loop &loop, Analyses &analyses) {
  if (!canNormalise(loop, analyses))
    return false;
  ScalarEvolution &evolution = analyses.evolution;
  BasicBlock *preheader = loop.getLoopPreheader(), *header = loop.getHeader(),
             *latch = loop.getLoopLatch();
  Instruction *before = preheader->getTerminator();
  SCEVExpander expander(evolution, "count");
  const SCEV *backEdges = evolution.getBackedgeTakenCount(&loop);
  SmallVector<std::pair<PHINode *, const SCEVAddRecExpr *>> inductions;
  for (PHINode &phi : header->phis())
    inductions.emplace_back(&phi, cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)));

  IRBuilder<> builder(header, header->begin());
  Type *wide = builder.getInt64Ty();
  const SCEV *count =
      evolution.getAddExpr(evolution.getNoopOrZeroExtend(backEdges, wide), evolution.getOne(wide));
  Value *end = expander.expandCodeFor(count, wide, before);
  PHINode *index = builder.CreatePHI(wide, 2, "index");
  builder.SetInsertPoint(header->getFirstInsertionPt());
  SmallVector<Value *> replacements;
  for (auto [phi, series] : inductions)
    replacements.push_back(inductionAt(
        builder, index, phi->getIncomingValueForBlock(preheader),
        expander.expandCodeFor(series->getOperand(1), nullptr, before), series->hasNoSignedWrap()));
  expander.clear();
  evolution.forgetLoop(&loop);

  auto *branch = cast<BranchInst>(latch->getTerminator());
  SmallVector<WeakTrackingVH> unused{branch->getCondition()};
  builder.SetInsertPoint(branch);
  Value *next = builder.CreateAdd(index, builder.getInt64(1), "next", true, true);
  index->addIncoming(builder.getInt64(0), preheader);
  index->addIncoming(next, latch);
  branch->setCondition(builder.CreateICmpULT(next, end));
  if (branch->getSuccessor(0) != header)
    branch->swapSuccessors();
  for (auto [induction, replacement] : zip(inductions, replacements)) {
    unused.push_back(induction.first->getIncomingValueForBlock(latch));
    induction.first->replaceAllUsesWith(replacement);
    induction.first->eraseFromParent();
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
  markers::setProperty(*branch, markers::countedLoop);
  return true;
}

std::optional<CountedLoop> CountedLoop::match(Loop &loop) {
  if (!getBooleanLoopAttribute(&loop, markers::countedLoop) || !loop.isLoopSimplifyForm() ||
      !hasSingleElement(loop.getHeader()->phis()))
    return std::nullopt;
  auto *index = cast<PHINode>(&loop.getHeader()->front());
  return CountedLoop{&loop, index,
                     cast<Instruction>(index->getIncomingValueForBlock(loop.getLoopLatch())),
                     loop.getLatchCmpInst()};
}

void CountedLoop::setRange(Value *begin, Value *end) const {
  index->setIncomingValueForBlock(loop->getLoopPreheader(), begin);
  test->setOperand(1, end);
}

} // namespace ompjit::lowering::cpu
