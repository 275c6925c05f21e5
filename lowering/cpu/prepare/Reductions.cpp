#include "lowering/cpu/prepare/Reductions.h"

#include "lowering/cpu/Markers.h"
#include "lowering/cpu/analysis/Turn.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <deque>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// A number on a loop, and on the accumulators that belong to it.
constexpr StringLiteral accumulatorsTag = "ompjit.accumulators";

struct Reduction {
  CallInst *start, *end;
  PHINode *running;               ///< In the header of the nest's innermost loop.
  SmallVector<User *> usersAfter; ///< Of `running`, outside that loop. They lead only to `end`.
};

bool isMarker(const Value *value, StringRef prefix) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledFunction() &&
         call->getCalledFunction()->getName().starts_with(prefix);
}

/// Follows a reduction into the innermost marked loop that is alone in accumulating it.
std::optional<Reduction> findReduction(CallInst &start, LoopInfo &loops) {
  SetVector<Instruction *> carriers;
  carriers.insert(&start);
  for (size_t next = 0; next < carriers.size(); ++next)
    for (User *user : carriers[next]->users())
      if (isa<PHINode>(user))
        carriers.insert(cast<PHINode>(user));

  std::optional<Reduction> found;
  for (Instruction *candidate : carriers) {
    Loop *loop = loops.getLoopFor(candidate->getParent());
    if (!isa<PHINode>(candidate) || !loop || loop->getHeader() != candidate->getParent() ||
        !markers::isIndependent(*loop) || !loop->isLoopSimplifyForm() ||
        loop->getExitingBlock() != loop->getHeader() || loop->getNumBlocks() == 1 ||
        loop->contains(&start))
      continue;
    SmallVector<User *> outside;
    for (Instruction *carrier : carriers)
      for (User *user : carrier->users())
        if (!isa<PHINode>(user) && !loop->contains(cast<Instruction>(user)))
          outside.push_back(user);
    if (outside.size() == 1 && isMarker(outside.front(), markers::reductionEnd) &&
        (!found || loop->getLoopDepth() > loops.getLoopDepth(found->running->getParent())))
      found = {&start, cast<CallInst>(outside.front()), cast<PHINode>(candidate)};
  }
  if (found)
    for (User *user : found->running->users())
      if (!loops.getLoopFor(found->running->getParent())->contains(cast<Instruction>(user)))
        found->usersAfter.push_back(user);
  return found;
}

/// One array for each scalar in the reduced value, so that each is contiguous across lanes.
class Accumulators {
public:
  Accumulators(Function &function, Type *type, unsigned count, unsigned tag) : type(type) {
    IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    for (Type *field : type->isStructTy() ? type->subtypes() : ArrayRef(type)) {
      AllocaInst *array = builder.CreateAlloca(ArrayType::get(field, count), nullptr, "parts");
      array->setAlignment(Align(64));
      array->setMetadata(
          accumulatorsTag,
          MDNode::get(function.getContext(), ConstantAsMetadata::get(builder.getInt32(tag))));
      arrays.push_back(array);
    }
  }

  Value *load(IRBuilder<> &builder, Value *turn) const {
    Value *whole = PoisonValue::get(type);
    for (auto [position, array] : enumerate(arrays)) {
      Value *field = builder.CreateLoad(fieldType(array), address(builder, array, turn));
      whole = type->isStructTy() ? builder.CreateInsertValue(whole, field, position) : field;
    }
    return whole;
  }

  void store(IRBuilder<> &builder, Value *turn, Value *whole) const {
    for (auto [position, array] : enumerate(arrays))
      builder.CreateStore(type->isStructTy() ? builder.CreateExtractValue(whole, position) : whole,
                          address(builder, array, turn));
  }

private:
  static Type *fieldType(AllocaInst *array) {
    return array->getAllocatedType()->getArrayElementType();
  }
  static Value *address(IRBuilder<> &builder, AllocaInst *array, Value *turn) {
    return builder.CreateInBoundsGEP(fieldType(array), array, turn);
  }

  Type *type;
  SmallVector<AllocaInst *, 2> arrays;
};

/// Four registers of doubles hide the latency of an addition. The loop's other reductions must not
/// matter here, since specialisation can fold one away.
unsigned accumulatorCount(const Processor &processor) { return processor.registerBytes / 2; }

bool isFlat(Type *type) {
  auto isScalar = [](Type *field) { return field->isIntOrPtrTy() || field->isFloatingPointTy(); };
  return type->isStructTy() ? all_of(type->subtypes(), isScalar) : isScalar(type);
}

class Spreader {
public:
  Spreader(BasicBlock *header, BasicBlock *body, Instruction *closer, unsigned count, unsigned tag)
      : builder(header, header->begin()), closer(closer), count(count), tag(tag) {
    PHINode *iteration = builder.CreatePHI(builder.getInt64Ty(), 2);
    // Not in the header, which loop rotation copies.
    builder.SetInsertPoint(SplitEdge(header, body)->getFirstInsertionPt());
    turn = createTurn(builder, iteration, count);
    builder.SetInsertPoint(closer);
    Value *next = builder.CreateAdd(iteration, builder.getInt64(1), "", true, true);
    for (BasicBlock *from : predecessors(header))
      iteration->addIncoming(from == closer->getParent() ? next : builder.getInt64(0), from);
  }

  void spread(const Reduction &reduction) {
    Accumulators parts(*turn->getFunction(), reduction.start->getType(), count, tag);
    builder.SetInsertPoint(reduction.start);
    forEachPart(count, [&](Value *part) {
      parts.store(builder, part,
                  builder.CreateSelect(builder.CreateIsNull(part),
                                       reduction.start->getArgOperand(0),
                                       reduction.start->getArgOperand(1)));
    });

    builder.SetInsertPoint(closer);
    parts.store(builder, turn, reduction.running->getIncomingValueForBlock(closer->getParent()));
    builder.SetInsertPoint(turn->getNextNode());
    for (User *user : reduction.usersAfter)
      user->replaceUsesOfWith(reduction.running, PoisonValue::get(reduction.running->getType()));
    reduction.running->replaceAllUsesWith(parts.load(builder, turn));
    reduction.running->eraseFromParent();

    builder.SetInsertPoint(reduction.end);
    for (unsigned half = count / 2; half > 0; half /= 2)
      forEachPart(half, [&](Value *part) {
        Value *partner = builder.CreateAdd(part, builder.getInt64(half), "", true, true);
        CallInst *both =
            builder.CreateCall(cast<Function>(reduction.end->getArgOperand(1)),
                               {parts.load(builder, part), parts.load(builder, partner)});
        parts.store(builder, part, both);
        combines.push_back(both);
      });
    reduction.end->replaceAllUsesWith(parts.load(builder, builder.getInt64(0)));
    reduction.end->eraseFromParent();
  }

  SmallVector<CallInst *> combines;

private:
  /// A marked loop, so that it becomes one vector operation.
  void forEachPart(unsigned parts, function_ref<void(Value *)> body) {
    Instruction *after = &*builder.GetInsertPoint();
    auto [inside, part] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(parts), after->getIterator());
    markers::setProperty(*inside->getParent()->getTerminator(), markers::independentLoop,
                         markers::noRegion);
    markers::setProperty(*inside->getParent()->getTerminator(), accumulatorsTag, tag);
    builder.SetInsertPoint(inside);
    body(part);
    builder.SetInsertPoint(after);
  }

  IRBuilder<> builder;
  Instruction *closer, *turn;
  unsigned count, tag;
};

} // namespace

void spreadReductions(Function &function, const Processor &processor) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  MapVector<Loop *, SmallVector<Reduction>> byLoop;
  for (Instruction &instruction : instructions(function))
    if (isMarker(&instruction, markers::reductionStart) && isFlat(instruction.getType()))
      if (std::optional<Reduction> reduction = findReduction(cast<CallInst>(instruction), loops))
        byLoop[loops.getLoopFor(reduction->running->getParent())].push_back(*reduction);

  // The loop analysis goes stale with the first new block.
  auto edges = map_to_vector(byLoop, [](auto &entry) {
    Loop &loop = *entry.first;
    Instruction *test = loop.getHeader()->getTerminator();
    return std::tuple(loop.getHeader(), test->getSuccessor(!loop.contains(test->getSuccessor(0))),
                      loop.getLoopLatch()->getTerminator());
  });
  std::deque<Spreader> spreaders;
  for (auto [tag, edge] : enumerate(edges)) {
    auto [header, body, closer] = edge;
    markers::setProperty(*closer, accumulatorsTag, tag);
    spreaders.emplace_back(header, body, closer, accumulatorCount(processor), tag);
  }
  for (auto [spreader, entry] : zip(spreaders, byLoop))
    for (const Reduction &reduction : entry.second)
      spreader.spread(reduction);
  for (Spreader &spreader : spreaders)
    for (CallInst *combine : spreader.combines) {
      InlineFunctionInfo unused;
      InlineFunction(*combine, unused);
    }
}

unsigned accumulatorsFor(const AllocaInst &memory, const Loop &loop) {
  const MDNode *tag = memory.getMetadata(accumulatorsTag);
  if (!tag || getOptionalIntLoopAttribute(&loop, accumulatorsTag) !=
                  mdconst::extract<ConstantInt>(tag->getOperand(0))->getSExtValue())
    return 0;
  return memory.getAllocatedType()->getArrayNumElements();
}

} // namespace ompjit::lowering::cpu
