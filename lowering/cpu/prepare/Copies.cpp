#include "lowering/cpu/prepare/Copies.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr uint64_t maxElements = 32;

void expand(MemIntrinsic &call, Type *element, uint64_t count) {
  IRBuilder<> builder(&call);
  uint64_t size = call.getDataLayout().getTypeStoreSize(element);
  auto addressIn = [&](Value *base, uint64_t position) {
    return builder.CreateInBoundsPtrAdd(base, builder.getInt64(position * size));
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

void expandCopiesIn(Loop &loop) {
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
    if (bytes % size == 0 && bytes / size <= maxElements)
      expand(*call, element, bytes / size);
  }
}

} // namespace

void expandCopies(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder())
    if (markers::isIndependent(*loop))
      expandCopiesIn(*loop);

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
