#include "lowering/cpu/plan/Blocking.h"

#include "lowering/cpu/analysis/Vectorisable.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// What the outer loop computes for the inner one, in an order that keeps definitions first.
SmallVector<Instruction *> codeBetween(const PerfectNest &nest) {
  SmallVector<Instruction *> between;
  for (BasicBlock *block = nest.outer.loop->getHeader(); !nest.inner.loop->contains(block);) {
    for (Instruction &instruction : *block)
      if (&instruction != nest.outer.index && !instruction.isTerminator() &&
          !nest.outer.isControl(&instruction))
        between.push_back(&instruction);
    Instruction *branch = block->getTerminator();
    block = branch->getSuccessor(branch == nest.guard && !nest.entersOnTrue);
  }
  return between;
}

/// The inner loop's end, or 1 if the loop is skipped, when its end means nothing.
Value *innerEnd(const PerfectNest &nest) {
  if (!nest.guard)
    return nest.inner.end();
  IRBuilder<> builder(nest.outer.loop->getLoopPreheader()->getTerminator());
  Value *enters = nest.guard->getCondition();
  return builder.CreateSelect(nest.entersOnTrue ? enters : builder.CreateNot(enters),
                              nest.inner.end(), builder.getInt64(1));
}

/// Whether `block` leads straight to `target`.
bool runsInto(BasicBlock *block, BasicBlock *target) {
  SmallPtrSet<BasicBlock *, 4> seen;
  while (block && block != target && seen.insert(block).second)
    block = block->getSingleSuccessor();
  return block == target;
}

} // namespace

std::optional<PerfectNest> PerfectNest::match(Loop &loop, Analyses &analyses) {
  if (loop.getSubLoops().size() != 1)
    return std::nullopt;
  std::optional<CountedLoop> outer = CountedLoop::match(loop);
  std::optional<CountedLoop> inner = CountedLoop::match(*loop.getSubLoops().front());
  if (!outer || !inner || !loop.isLoopInvariant(inner->begin()) ||
      !loop.isLoopInvariant(inner->end()))
    return std::nullopt;
  std::optional<LaneNeeds> outerNeeds = checkLanes(*outer, analyses);
  std::optional<LaneNeeds> innerNeeds = checkLanes(*inner, analyses);
  if (!outerNeeds || !innerNeeds || outerNeeds->accumulators || innerNeeds->accumulators ||
      outerNeeds->privateArrays.size() != innerNeeds->privateArrays.size())
    return std::nullopt;

  PerfectNest nest{*outer, *inner};
  SmallVector<Instruction *, 0> body = instructionsOf(*inner->loop);
  for (Instruction *instruction : instructionsOf(loop)) {
    if (inner->loop->contains(instruction) || instruction == outer->index ||
        outer->isControl(instruction))
      continue;
    if (auto *branch = dyn_cast<BranchInst>(instruction)) {
      if (branch->isUnconditional())
        continue;
      if (nest.guard || !loop.isLoopInvariant(branch->getCondition()) ||
          !runsInto(loop.getHeader(), branch->getParent()))
        return std::nullopt;
      nest.guard = branch;
      nest.entersOnTrue = runsInto(branch->getSuccessor(0), inner->loop->getHeader());
      continue;
    }
    auto overwrites = [&](Instruction *write) {
      return isa<StoreInst, AtomicRMWInst>(write) &&
             analyses.mayOverlap(*write, *instruction, loop);
    };
    if (isa<PHINode>(instruction) || instruction->mayHaveSideEffects() ||
        !analyses.dominators.dominates(instruction, inner->index) ||
        (isa<LoadInst>(instruction) && any_of(body, overwrites)))
      return std::nullopt;
  }
  return nest;
}

void interchange(const PerfectNest &nest) {
  const CountedLoop &outer = nest.outer, &inner = nest.inner;
  assert(markers::isIndependent(*inner.loop) &&
         "reordering needs the inner loop's facts, or a proof");
  BasicBlock::iterator top = inner.loop->getHeader()->getFirstInsertionPt();
  for (Instruction *instruction : codeBetween(nest))
    instruction->moveBefore(top);

  SmallVector<Use *> outerUses, innerUses;
  for (auto [counted, uses] : {std::pair(&outer, &outerUses), std::pair(&inner, &innerUses)})
    for (Use &use : counted->index->uses())
      if (use.getUser() != counted->next)
        uses->push_back(&use);
  for (Use *use : outerUses)
    use->set(inner.index);
  for (Use *use : innerUses)
    use->set(outer.index);

  Value *begin = outer.begin(), *end = outer.end();
  outer.setRange(inner.begin(), innerEnd(nest));
  inner.setRange(begin, end);
}

void tile(const PerfectNest &nest, uint64_t chunk) {
  Value *begin = nest.inner.begin(), *end = innerEnd(nest);
  BasicBlock *before = nest.outer.loop->getLoopPreheader(),
             *latch = nest.outer.loop->getExitBlock();
  BasicBlock *header = SplitBlock(before, before->getTerminator());
  BasicBlock *after = SplitBlock(latch, latch->getFirstNonPHIIt());

  IRBuilder<> builder(header, header->begin());
  PHINode *first = builder.CreatePHI(builder.getInt64Ty(), 2, "chunk");
  Value *next = builder.CreateAdd(first, builder.getInt64(chunk), "", true, true);
  nest.inner.setRange(first, builder.CreateBinaryIntrinsic(Intrinsic::umin, next, end));
  first->addIncoming(begin, before);
  first->addIncoming(next, latch);
  builder.SetInsertPoint(latch->getTerminator());
  ReplaceInstWithInst(latch->getTerminator(),
                      BranchInst::Create(header, after, builder.CreateICmpULT(next, end)));
}

void sinkOuter(const PerfectNest &nest, uint64_t chunk) {
  interchange(nest);
  nest.outer.loop->setLoopID(nest.inner.loop->getLoopID());
  nest.inner.loop->setLoopID(nullptr);
  if (chunk)
    tile(nest, chunk);
}

bool canJam(const Shapes &shapes) {
  return all_of(shapes.tree.blocks(), [&](BasicBlock *block) {
    return (block == shapes.loop.getLoopLatch() || shapes.branchesUniformly(block)) &&
           none_of(*block, runsPerLane);
  });
}

void jam(const CountedLoop &counted, const Shapes &shapes, unsigned rows) {
  assert(markers::isIndependent(*counted.loop) && canJam(shapes));
  SmallVector<Instruction *> differing;
  for (BasicBlock *block : shapes.tree.blocks())
    for (Instruction &instruction : *block)
      if (&instruction != counted.index && !counted.isControl(&instruction) &&
          !isHint(instruction) && !shapes.of(&instruction).isUniform())
        differing.push_back(&instruction);

  IRBuilder<> builder(counted.loop->getHeader(), counted.loop->getHeader()->getFirstInsertionPt());
  Value *last = builder.CreateSub(counted.end(), builder.getInt64(1));
  // Each copy goes straight after its original, so the rows end up in their order.
  for (unsigned row = rows - 1; row > 0; --row) {
    DenseMap<Value *, Value *> copies;
    copies[counted.index] = builder.CreateBinaryIntrinsic(
        Intrinsic::umin, builder.CreateAdd(counted.index, builder.getInt64(row), "", true, true),
        last);
    for (Instruction *instruction : differing) {
      Instruction *copy = instruction->clone();
      copy->insertAfter(instruction);
      copies[instruction] = copy;
    }
    for (Instruction *instruction : differing)
      for (Use &operand : cast<Instruction>(copies[instruction])->operands())
        operand = copies.lookup_or(operand, operand.get());
  }
  counted.next->setOperand(1, builder.getInt64(rows));
}

} // namespace ompjit::lowering::cpu
