#include "lowering/cpu/prepare/Reports.h"

#include "abi/LibraryFunctions.h"
#include "lowering/ir/Analyses.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Whether a call writes to a stream or ends the program, and changes nothing else.
bool onlyReports(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration())
    return false;
  abi::Effect effect = abi::findLibraryFunction(callee->getName()).effect;
  return effect == abi::Effect::Reports || effect == abi::Effect::Stops;
}

/// What follows the last such call of a block.
BasicBlock::iterator endOfReport(BasicBlock &block) {
  auto last = find_if(reverse(block), onlyReports);
  return last == block.rend() ? block.begin() : std::next(last->getIterator());
}

bool isConditionalReport(BasicBlock &block, const LoopInfo &loops) {
  BasicBlock *source = block.getSinglePredecessor();
  auto *branch = source ? dyn_cast<BranchInst>(source->getTerminator()) : nullptr;
  if (!branch || !branch->isConditional() || !markers::outermostForLanes(loops.getLoopFor(source)))
    return false;
  BasicBlock::iterator end = endOfReport(block);
  auto isInside = [&](const User *user) {
    const auto *instruction = cast<Instruction>(user);
    return instruction->getParent() == &block && instruction->comesBefore(&*end);
  };
  return end != block.begin() &&
         (isa<UnreachableInst>(*end) || loops.getLoopFor(&block) == loops.getLoopFor(source)) &&
         std::all_of(block.begin(), end, [&](const Instruction &instruction) {
           return !isa<PHINode>(instruction) && all_of(instruction.users(), isInside) &&
                  (onlyReports(instruction) || !instruction.mayHaveSideEffects());
         });
}

void outline(BasicBlock &block) {
  BasicBlock *source = block.getSinglePredecessor();
  auto *branch = cast<BranchInst>(source->getTerminator());
  bool isSecond = branch->getSuccessor(1) == &block;
  MDBuilder weights(block.getContext());
  branch->setMetadata(LLVMContext::MD_prof, isSecond ? weights.createLikelyBranchWeights()
                                                     : weights.createUnlikelyBranchWeights());
  BasicBlock *rest = SplitBlock(&block, endOfReport(block));
  if (isa<UnreachableInst>(rest->getTerminator())) {
    // The other side's edge may be the one that closes a loop, and must stay the only one.
    BasicBlock *other = SplitEdge(source, branch->getSuccessor(!isSecond));
    other->getTerminator()->copyMetadata(*branch, LLVMContext::MD_loop);
    ReplaceInstWithInst(rest->getTerminator(), BranchInst::Create(other));
  }
  Function *report =
      CodeExtractor(&block).extractCodeRegion(CodeExtractorAnalysisCache(*block.getParent()));
  report->addFnAttr(markers::report);
  report->addFnAttr(Attribute::NoInline);
  report->setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
}

} // namespace

void outlineReports(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SmallVector<BasicBlock *> reports;
  for (BasicBlock &block : function)
    if (isConditionalReport(block, loops))
      reports.push_back(&block);
  for (BasicBlock *block : reports)
    outline(*block);
}

bool isReport(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->hasFnAttr(markers::report);
}

} // namespace ompjit::lowering::cpu
