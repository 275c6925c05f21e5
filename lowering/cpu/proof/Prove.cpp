#include "lowering/cpu/proof/Prove.h"

#include "lowering/cpu/analysis/CountedLoop.h"
#include "lowering/cpu/math/Math.h"
#include "lowering/cpu/proof/Independence.h"
#include "lowering/ir/Indices.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/OwnMemory.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/kernel/Library.h"
#include "lowering/support/Remarks.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Scalar evolution will not rebuild an expression that divides by a variable, as the bounds of a
/// thread's share do. Behind a `freeze`, the quotient is just a value.
void hideDivisions(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Instruction &division : instructions(function)) {
    const Loop *loop = loops.getLoopFor(division.getParent());
    if (!is_contained({Instruction::UDiv, Instruction::URem}, division.getOpcode()) ||
        isa<Constant>(division.getOperand(1)) || (loop && loop->isInnermost()))
      continue;
    auto *hidden = new FreezeInst(&division, "", std::next(division.getIterator()));
    division.replaceUsesWithIf(hidden, [&](Use &use) { return use.getUser() != hidden; });
  }
}

/// How far an access moves from one iteration to the next. The largest number if that is unknown.
int64_t stepOf(Instruction &access, Loop &loop, Analyses &analyses) {
  const SCEV *address = analyses.evolution.getSCEV(getLoadStorePointerOperand(&access));
  const auto *step = dyn_cast<SCEVConstant>(Meetings(loop, analyses).describe(address, 1).step);
  return step ? int64_t(step->getAPInt().abs().getLimitedValue(INT64_MAX)) : INT64_MAX;
}

bool isSmall(int64_t step) {
  constexpr int64_t widestStep = 64;
  return step > 0 && step <= widestStep;
}

/// Whether neighbouring iterations store to elements that are close together.
bool walksAlongMemory(Loop &loop, Analyses &analyses) {
  return any_of(make_filter_range(accessesOf(loop), IsaPred<StoreInst>),
                [&](Instruction *store) { return isSmall(stepOf(*store, loop, analyses)); });
}

/// Whether `loop` merely goes from row to row: the loops along them will have the lanes, and it
/// neither transposes nor shares the loads of a product.
bool onlyCountsRows(Loop &loop, Analyses &analyses) {
  auto isRow = [&](Loop *inner) {
    return !inner->isInnermost() ||
           (walksAlongMemory(*inner, analyses) &&
            (markers::isIndependent(*inner) || !findDependence(*inner, analyses)));
  };
  return !loop.isInnermost() && all_of(loopsInside(loop), isRow) &&
         none_of(accessesOf(loop), [&](Instruction *access) {
           unsigned depth = analyses.loops.getLoopDepth(access->getParent()) - loop.getLoopDepth();
           Loop *own = analyses.loops.getLoopFor(access->getParent());
           int64_t step = stepOf(*access, loop, analyses);
           return step == 0 ? depth > 1
                            : depth > 0 && isSmall(step) && stepOf(*access, *own, analyses) > step;
         });
}

bool callsMath(const Loop &loop) {
  return any_of(instructionsOf(loop), [](Instruction *instruction) {
    return isa<CallInst>(instruction) && isMathCall(*cast<CallInst>(instruction));
  });
}

/// A check doubles a nest's code, so only a loop that is likely to get lanes or tiles has one.
Proof startProof(Loop &loop, Analyses &analyses) {
  bool pays = markers::mayGetLanes(loop) || callsMath(loop) || walksAlongMemory(loop, analyses);
  pays = pays && !onlyCountsRows(loop, analyses);
  for (Loop *around = loop.getParentLoop(); pays && around; around = around->getParentLoop())
    pays = markers::mayGetLanes(loop) || !markers::isIndependent(*around) ||
           !walksAlongMemory(*around, analyses);
  const Loop *shared = markers::outermostForLanes(&loop);
  return {.outermostChecked = !pays ? nullptr : shared ? shared : loop.getOutermostLoop()};
}

/// LLVM's vectoriser has cheaper checks for each run of an innermost loop, but no vector math.
bool isCheckedTooOften(const Loop &loop, const Conditions &conditions) {
  return conditions.before == &loop && loop.isInnermost() && !loop.isOutermost() &&
         !callsMath(loop);
}

/// Gives whether none of the meetings can happen, worked out before the loop.
Value *emitCheck(const Conditions &conditions, ScalarEvolution &evolution) {
  Instruction *before = conditions.before->getLoopPreheader()->getTerminator();
  IRBuilder<> builder(&before->getFunction()->getEntryBlock().front());
  SmallVector<const SCEV *> words;
  for (const Meeting &meeting : conditions.meetings)
    append_range(words, meeting);
  Type *type = builder.getInt64Ty();
  Value *table = builder.CreateAlloca(ArrayType::get(type, words.size()));

  builder.SetInsertPoint(before);
  SCEVExpander expander(evolution, "check");
  // What belongs to an access that never runs may be poison.
  for (auto [index, word] : enumerate(words))
    builder.CreateStore(builder.CreateFreeze(expander.expandCodeFor(word, type, before)),
                        builder.CreateConstInBoundsGEP1_64(type, table, index));
  CallInst *check =
      callRoutine(builder, "ompjit_never_meet",
                  {table, builder.getInt64(conditions.meetings.size())}, builder.getInt1Ty());
  check->setMemoryEffects(MemoryEffects::argMemOnly(ModRefInfo::Ref));
  check->setDoesNotThrow();
  check->addFnAttr(Attribute::WillReturn);
  check->addParamAttr(0, Attribute::getWithCaptureInfo(check->getContext(), CaptureInfo::none()));
  return check;
}

/// A lane can have its own copy only of an array that is used nowhere else.
void separateScratch(Loop &nest, ValueToValueMapTy &copies) {
  for (Instruction &memory : nest.getHeader()->getParent()->getEntryBlock())
    if (isa<AllocaInst>(memory) && !memory.hasMetadata(markers::accumulators)) {
      MemoryUses uses(memory);
      auto isScratchOf = [&](Loop *loop) {
        return (markers::isParallel(*loop) || markers::isProven(*loop)) &&
               !markers::isSharedIn(memory, *loop) &&
               all_of(uses.accesses, [&](Instruction *access) { return loop->contains(access); });
      };
      if (uses.accesses.empty() || !uses.escapes.empty() ||
          none_of(nest.getLoopsInPreorder(), isScratchOf))
        continue;
      Instruction *copy = memory.clone();
      copy->insertBefore(memory.getIterator());
      copies[&memory] = copy;
      // The addresses that were worked out before the nest.
      SmallVector<Instruction *> addresses{&memory};
      while (!addresses.empty())
        for (User *user : to_vector(addresses.pop_back_val()->users()))
          if (auto *element = dyn_cast<GetElementPtrInst>(user);
              element && !nest.contains(element)) {
            Instruction *twin = element->clone();
            twin->setOperand(0, copies[element->getPointerOperand()]);
            twin->insertAfter(element);
            copies[element] = twin;
            addresses.push_back(element);
          }
    }
}

/// Runs a copy of `nest`, without marks, unless `holds`.
void addFallback(Loop &nest, Value *holds, bool isLikelyToRun) {
  Function &function = *nest.getHeader()->getParent();
  ValueToValueMapTy copies;
  separateScratch(nest, copies);
  SmallVector<BasicBlock *> blocks, exits;
  for (BasicBlock *block : nest.blocks())
    copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, ".unproven", &function));
  remapInstructionsInBlocks(blocks, copies);

  nest.getUniqueExitBlocks(exits);
  auto copyOf = [&](Value *value) {
    Value *copy = copies.lookup(value);
    return copy ? copy : value;
  };
  for (BasicBlock *exit : exits)
    for (PHINode &phi : exit->phis())
      for (unsigned edge : seq(phi.getNumIncomingValues()))
        if (BasicBlock *from = phi.getIncomingBlock(edge); nest.contains(from))
          phi.addIncoming(copyOf(phi.getIncomingValue(edge)), cast<BasicBlock>(copies[from]));
  BranchInst *choice = BranchInst::Create(nest.getHeader(), blocks.front(), holds);
  choice->setMetadata(LLVMContext::MD_prof,
                      MDBuilder(function.getContext()).createBranchWeights(15, 1));
  ReplaceInstWithInst(nest.getLoopPreheader()->getTerminator(), choice);

  // It is compiled with little effort, and `explain` says nothing of it.
  for (BasicBlock *block : blocks)
    if (Instruction *closer = block->getTerminator(); closer->hasMetadata(LLVMContext::MD_loop))
      closer->setMetadata(LLVMContext::MD_loop, nullptr);
  for (Loop *loop : nest.getLoopsInPreorder())
    if (BasicBlock *latch = loop->getLoopLatch()) {
      Instruction &closer = *cast<BasicBlock>(copies[latch])->getTerminator();
      markers::setProperty(closer, "llvm.loop.unroll.disable");
      if (!isLikelyToRun)
        markers::setProperty(closer, "llvm.loop.isvectorized", 1);
    }
}

void explainProof(const Loop &loop, const Proof &proof) {
  if (!Remarks::areWanted() || !markers::mayGetLanes(loop))
    return;
  Remarks::withdraw(locationOf(loop));
  Remarks::done(locationOf(loop),
                Twine("its order cannot show, as no iteration depends on another") +
                    (proof.conditions.before ? " if a check of its addresses passes" : ""));
}

} // namespace

bool proveLoops(Function &function) {
  hideDivisions(function);
  std::optional<Analyses> analyses(std::in_place, function);
  extendIndices(function, &analyses->evolution);
  analyses.emplace(function);

  MapVector<Loop *, Conditions> checked;
  int region = markers::provenRegion;
  for (Loop *loop : analyses->loops.getLoopsInPreorder()) {
    if (markers::isIndependent(*loop) || !CountedLoop::canNormalise(*loop, *analyses))
      continue;
    Proof proof = startProof(*loop, *analyses);
    if (findDependence(*loop, *analyses, &proof) || isCheckedTooOften(*loop, proof.conditions))
      continue;
    explainProof(*loop, proof);
    markers::markProven(*loop, proof.scratch.empty() ? markers::provenRegion : --region,
                        proof.scratch);
    if (proof.conditions.before)
      checked[proof.conditions.before].add(proof.conditions);
  }

  DenseMap<Loop *, Value *> holds;
  for (const auto &[nest, conditions] : checked)
    holds[nest] = emitCheck(conditions, analyses->evolution);
  // Outer nests come first, so that their copies hold no others.
  for (Loop *nest : analyses->loops.getLoopsInPreorder())
    if (holds.contains(nest))
      addFallback(*nest, holds[nest], checked[nest].comparesArrays);
  return !checked.empty();
}

std::optional<Refusal> whyNotProven(Loop &loop, Analyses &analyses) {
  if (onlyCountsRows(loop, analyses))
    return Refusal{"they pay more in a loop inside it"};
  Proof proof = startProof(loop, analyses);
  if (std::optional<Refusal> refusal = findDependence(loop, analyses, &proof))
    return refusal;
  return proof.conditions.before ? findDependence(loop, analyses) : std::nullopt;
}

} // namespace ompjit::lowering::cpu
