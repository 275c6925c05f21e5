#include "lowering/cpu/prepare/Copies.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr uint64_t maxElements = 32;

/// A copy of more than `maxElements` becomes a loop.
void expand(MemIntrinsic &call, Type *element, uint64_t count) {
  IRBuilder<> builder(&call);
  Value *index = builder.getInt64(0);
  if (count > maxElements) {
    auto [body, counter] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), call.getIterator());
    builder.SetInsertPoint(body);
    index = counter;
    count = 1;
  }
  uint64_t size = call.getDataLayout().getTypeStoreSize(element);
  auto addressIn = [&](Value *base, uint64_t position) {
    return builder.CreateInBoundsGEP(element, base,
                                     builder.CreateAdd(index, builder.getInt64(position)));
  };
  // Stack variables need their true alignment in order to become private to a lane.
  auto alignmentIn = [&](Value *base, MaybeAlign given) {
    return commonAlignment(
        std::max(given.valueOrOne(), base->getPointerAlignment(call.getDataLayout())), size);
  };

  SmallVector<Value *> values(count, Constant::getNullValue(element));
  if (auto *copy = dyn_cast<MemTransferInst>(&call))
    for (auto [position, value] : enumerate(values))
      value = builder.CreateAlignedLoad(element, addressIn(copy->getSource(), position),
                                        alignmentIn(copy->getSource(), copy->getSourceAlign()));
  for (auto [position, value] : enumerate(values))
    builder.CreateAlignedStore(value, addressIn(call.getDest(), position),
                               alignmentIn(call.getDest(), call.getDestAlign()));
  call.eraseFromParent();
}

/// Whether a copy of any length had better be a loop: lanes interleave their private memory.
bool isOfPrivateMemory(MemIntrinsic &call) {
  auto isPrivate = [](Value *address) { return isa<AllocaInst>(getUnderlyingObject(address)); };
  auto *copy = dyn_cast<MemCpyInst>(&call);
  return !isa<MemMoveInst>(call) &&
         (isPrivate(call.getDest()) || (copy && isPrivate(copy->getSource())));
}

void findCopiesIn(Loop &loop, MapVector<MemIntrinsic *, Type *> &copies) {
  DenseMap<const Value *, Type *> elements;
  for (Instruction *access : accessesOf(loop))
    if (Type *type = getLoadStoreType(access);
        type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(32) || type->isIntegerTy(64))
      elements.try_emplace(getUnderlyingObject(getLoadStorePointerOperand(access)), type);

  for (Instruction *instruction : instructionsOf(loop)) {
    auto *call = dyn_cast<MemIntrinsic>(instruction);
    if (!call || call->isVolatile() || !isa<ConstantInt>(call->getLength()))
      continue;
    Type *element = elements.lookup(getUnderlyingObject(call->getDest()));
    if (auto *copy = dyn_cast<MemTransferInst>(call)) {
      element = element ? element : elements.lookup(getUnderlyingObject(copy->getSource()));
    } else if (auto *fill = dyn_cast<MemSetInst>(call);
               !fill || !isa<Constant>(fill->getValue()) ||
               !cast<Constant>(fill->getValue())->isNullValue()) {
      continue;
    }
    uint64_t bytes = cast<ConstantInt>(call->getLength())->getZExtValue();
    if (!element)
      element = Type::getIntNTy(call->getContext(), bytes % 8 ? 32 : 64);
    uint64_t size = element->getPrimitiveSizeInBits() / 8;
    if (bytes % size == 0 && (bytes / size <= maxElements || isOfPrivateMemory(*call)))
      copies.try_emplace(call, element);
  }
}

} // namespace

void expandCopies(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  MapVector<MemIntrinsic *, Type *> copies;
  for (Loop *loop : loops.getLoopsInPreorder())
    if (markers::mayGetLanes(*loop))
      findCopiesIn(*loop, copies);
  for (auto [call, element] : copies)
    expand(*call, element,
           cast<ConstantInt>(call->getLength())->getZExtValue() * 8 /
               element->getPrimitiveSizeInBits());

  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *copy = dyn_cast<MemCpyInst>(&instruction);
    auto *length = copy ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
    if (length && !copy->isVolatile() && length->getZExtValue() % 8 == 0 &&
        length->getZExtValue() / 8 <= maxElements &&
        isa<CallInst>(getUnderlyingObject(copy->getDest())))
      expand(*copy, Type::getInt64Ty(function.getContext()), length->getZExtValue() / 8);
  }
}

} // namespace ompjit::lowering::cpu
