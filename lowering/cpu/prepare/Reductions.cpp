#include "lowering/cpu/prepare/Reductions.h"

#include "lowering/cpu/analysis/Accesses.h"
#include "lowering/cpu/analysis/CopyIndex.h"
#include "lowering/cpu/analysis/Reductions.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <deque>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// One array for each scalar in the reduced value, so that each is contiguous across lanes.
class Accumulators {
public:
  Accumulators(Function &function, Type *type, unsigned count, unsigned tag, uint64_t elements = 1)
      : type(type) {
    IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    for (Type *field : type->isStructTy() ? type->subtypes() : ArrayRef(type)) {
      AllocaInst *array =
          builder.CreateAlloca(ArrayType::get(field, count * elements), nullptr, "parts");
      array->setAlignment(Align(64));
      array->setMetadata(
          markers::accumulators,
          MDNode::get(function.getContext(), {ConstantAsMetadata::get(builder.getInt32(tag)),
                                              ConstantAsMetadata::get(builder.getInt32(count))}));
      arrays.push_back(array);
    }
  }

  Value *memory() const { return arrays.front(); }

  Value *load(IRBuilder<> &builder, Value *copy) const {
    Value *whole = PoisonValue::get(type);
    for (auto [position, array] : enumerate(arrays)) {
      Value *field = builder.CreateLoad(fieldType(array), address(builder, array, copy));
      whole = type->isStructTy() ? builder.CreateInsertValue(whole, field, position) : field;
    }
    return whole;
  }

  void store(IRBuilder<> &builder, Value *copy, Value *whole) const {
    for (auto [position, array] : enumerate(arrays))
      builder.CreateStore(type->isStructTy() ? builder.CreateExtractValue(whole, position) : whole,
                          address(builder, array, copy));
  }

private:
  static Type *fieldType(AllocaInst *array) {
    return array->getAllocatedType()->getArrayElementType();
  }
  static Value *address(IRBuilder<> &builder, AllocaInst *array, Value *copy) {
    return builder.CreateInBoundsGEP(fieldType(array), array, copy);
  }

  Type *type;
  SmallVector<AllocaInst *, 2> arrays;
};

/// Four registers of doubles hide the latency of an addition. The loop's other reductions must not
/// matter here, since specialisation can fold one away.
unsigned accumulatorCount(const Processor &processor) { return processor.registerBytes / 2; }

class Spreader {
public:
  Spreader(BasicBlock *header, BasicBlock *body, Instruction *closer, unsigned count, unsigned tag)
      : builder(header, header->begin()), closer(closer), count(count), tag(tag) {
    PHINode *iteration = builder.CreatePHI(builder.getInt64Ty(), 2);
    // Not in the header, which loop rotation copies.
    builder.SetInsertPoint(SplitEdge(header, body)->getFirstInsertionPt());
    copy = createCopyIndex(builder, iteration, count);
    builder.SetInsertPoint(closer);
    Value *next = builder.CreateAdd(iteration, builder.getInt64(1), "", true, true);
    for (BasicBlock *from : predecessors(header))
      iteration->addIncoming(from == closer->getParent() ? next : builder.getInt64(0), from);
  }

  void spread(const Reduction &reduction) {
    Accumulators parts(*copy->getFunction(), reduction.start->getType(), count, tag);
    builder.SetInsertPoint(reduction.start);
    forEachPart(count, [&](Value *part) {
      parts.store(builder, part,
                  builder.CreateSelect(builder.CreateIsNull(part),
                                       reduction.start->getArgOperand(0),
                                       reduction.start->getArgOperand(1)));
    });

    bool isWhole = reduction.running.front()->getType() == reduction.start->getType();
    builder.SetInsertPoint(closer);
    Value *next = PoisonValue::get(reduction.start->getType());
    for (auto [field, running] : enumerate(reduction.running)) {
      Value *value = running->getIncomingValueForBlock(closer->getParent());
      next = isWhole ? value : builder.CreateInsertValue(next, value, field);
    }
    parts.store(builder, copy, next);

    builder.SetInsertPoint(copy->getNextNode());
    Value *own = parts.load(builder, copy);
    DominatorTree dominators(*copy->getFunction());
    for (auto [field, running] : enumerate(reduction.running)) {
      // What is left after the loop leads only to the marker.
      running->replaceUsesWithIf(isWhole ? own : builder.CreateExtractValue(own, field),
                                 [&](Use &use) { return dominators.dominates(copy, use); });
      running->replaceAllUsesWith(PoisonValue::get(running->getType()));
      running->eraseFromParent();
    }

    builder.SetInsertPoint(reduction.end);
    reduction.end->replaceAllUsesWith(fold(parts, builder.getInt64(0), *reduction.end));
    reduction.end->eraseFromParent();
  }

  void spread(const ArrayReduction &reduction) {
    Value *identity = reduction.start->getArgOperand(2);
    Type *type = identity->getType();
    uint64_t elements = cast<ConstantInt>(reduction.start->getArgOperand(1))->getZExtValue();
    Accumulators parts(*copy->getFunction(), type, count, tag, elements);
    builder.SetInsertPoint(reduction.start);
    forEachPart(count * elements, [&](Value *part) { parts.store(builder, part, identity); });
    for (Instruction *access : reduction.accesses) {
      IRBuilder<> before(access);
      interleaveAccess(*access, offsetInto(*reduction.memory, *access, before), accessSize(*access),
                       parts.memory(), count, copy);
    }

    auto [inside, element] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(elements), reduction.end->getIterator());
    builder.SetInsertPoint(inside);
    Value *total = fold(parts, builder.CreateMul(element, builder.getInt64(count)), *reduction.end);
    Value *address = builder.CreateGEP(type, reduction.memory, element);
    builder.CreateStore(combine(builder.CreateLoad(type, address), total, *reduction.end), address);
  }

  SmallVector<CallInst *> combines;

private:
  Value *combine(Value *one, Value *other, const CallInst &end) {
    return combines.emplace_back(
        builder.CreateCall(cast<Function>(end.getArgOperand(1)), {one, other}));
  }

  /// Folds the accumulators from `first` on, in halves.
  Value *fold(const Accumulators &parts, Value *first, const CallInst &end) {
    for (unsigned half = count / 2; half > 0; half /= 2)
      forEachPart(half, [&](Value *part) {
        Value *own = builder.CreateAdd(first, part, "", true, true);
        Value *partner = builder.CreateAdd(own, builder.getInt64(half), "", true, true);
        Value *mine = parts.load(builder, own);
        parts.store(builder, own, combine(mine, parts.load(builder, partner), end));
      });
    return parts.load(builder, first);
  }

  /// A marked loop, so that it becomes one vector operation.
  void forEachPart(unsigned parts, function_ref<void(Value *)> body) {
    Instruction *after = &*builder.GetInsertPoint();
    auto [inside, part] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(parts), after->getIterator());
    markers::setProperty(*inside->getParent()->getTerminator(), markers::independentLoop,
                         markers::noRegion);
    markers::setProperty(*inside->getParent()->getTerminator(), markers::accumulators, tag);
    builder.SetInsertPoint(inside);
    body(part);
    builder.SetInsertPoint(after);
  }

  IRBuilder<> builder;
  Instruction *closer, *copy;
  unsigned count, tag;
};

} // namespace

void spreadReductions(Function &function, const Processor &processor) {
  Analyses analyses(function);
  MapVector<Loop *, Reductions> byLoop = findReductions(function, analyses);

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
    markers::setProperty(*closer, markers::accumulators, tag);
    spreaders.emplace_back(header, body, closer, accumulatorCount(processor), tag);
  }
  for (auto [spreader, entry] : zip(spreaders, byLoop)) {
    for (const Reduction &reduction : entry.second.values)
      spreader.spread(reduction);
    for (const ArrayReduction &reduction : entry.second.arrays)
      spreader.spread(reduction);
  }
  for (Spreader &spreader : spreaders)
    for (CallInst *combine : spreader.combines) {
      InlineFunctionInfo unused;
      InlineFunction(*combine, unused);
    }
}

unsigned accumulatorsFor(const Instruction &memory, const Loop &loop) {
  const MDNode *tag = memory.getMetadata(markers::accumulators);
  if (!tag || getOptionalIntLoopAttribute(&loop, markers::accumulators) !=
                  mdconst::extract<ConstantInt>(tag->getOperand(0))->getSExtValue())
    return 0;
  return mdconst::extract<ConstantInt>(tag->getOperand(1))->getZExtValue();
}

} // namespace ompjit::lowering::cpu
