#include "lowering/ir/ChangeLayout.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

class LayoutKeeper {
public:
  LayoutKeeper(Module &module, const DataLayout &after)
      : before(module.getDataLayout()), after(after), builder(module.getContext()) {}

  void rewrite(GlobalVariable &variable) {
    if (!variable.hasInitializer())
      return;
    if (differs(variable.getValueType()))
      variable.setAlignment(before.getPreferredAlign(&variable));
    variable.replaceInitializer(padded(variable.getInitializer()));
  }

  void rewrite(Instruction &instruction) {
    for (Use &operand : instruction.operands())
      if (auto *expression = dyn_cast<ConstantExpr>(operand))
        operand.set(withByteOffsets(expression));
    builder.SetInsertPoint(&instruction);
    Value *replacement = nullptr;
    if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      if (Type *type = variable->getAllocatedType(); differs(type))
        variable->setAllocatedType(bytes(before.getTypeAllocSize(type)));
      return;
    }
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction);
        address && differs(address->getSourceElementType()))
      replacement = builder.CreatePtrAdd(address->getPointerOperand(),
                                         emitGEPOffset(&builder, before, address), "",
                                         address->getNoWrapFlags());
    else if (auto *load = dyn_cast<LoadInst>(&instruction); load && hasMovedParts(load->getType()))
      replacement = loadParts(*load, load->getType(), 0);
    else if (auto *store = dyn_cast<StoreInst>(&instruction);
             store && hasMovedParts(store->getValueOperand()->getType()))
      storeParts(*store, store->getValueOperand(), 0);
    else
      return;
    if (replacement)
      instruction.replaceAllUsesWith(replacement);
    instruction.eraseFromParent();
  }

private:
  bool differs(Type *type) {
    if (auto known = answers.find(type); known != answers.end())
      return known->second;
    bool answer =
        type->isAggregateType()
            ? any_of(type->subtypes(), [&](Type *part) { return differs(part); })
            : type->isSized() && before.getABITypeAlign(type) != after.getABITypeAlign(type);
    return answers[type] = answer;
  }
  bool hasMovedParts(Type *type) { return type->isAggregateType() && differs(type); }

  Type *bytes(uint64_t count) { return ArrayType::get(builder.getInt8Ty(), count); }

  /// Calls `visit` with the index, type and offset of each member or element.
  void forEachPart(Type *whole, function_ref<void(unsigned, Type *, uint64_t)> visit) const {
    if (auto *record = dyn_cast<StructType>(whole)) {
      for (auto [index, member] : enumerate(record->elements()))
        visit(index, member, before.getStructLayout(record)->getElementOffset(index));
      return;
    }
    Type *element = whole->getArrayElementType();
    for (unsigned index = 0; index < whole->getArrayNumElements(); ++index)
      visit(index, element, index * before.getTypeAllocSize(element));
  }

  Value *addressAt(Value *base, uint64_t offset) {
    return builder.CreateInBoundsPtrAdd(base, builder.getInt64(offset));
  }

  Value *loadParts(LoadInst &load, Type *type, uint64_t offset) {
    if (!hasMovedParts(type))
      return builder.CreateAlignedLoad(type, addressAt(load.getPointerOperand(), offset),
                                       commonAlignment(load.getAlign(), offset), load.isVolatile());
    Value *whole = PoisonValue::get(type);
    forEachPart(type, [&](unsigned index, Type *part, uint64_t start) {
      whole = builder.CreateInsertValue(whole, loadParts(load, part, offset + start), index);
    });
    return whole;
  }

  void storeParts(StoreInst &store, Value *value, uint64_t offset) {
    if (!hasMovedParts(value->getType())) {
      builder.CreateAlignedStore(value, addressAt(store.getPointerOperand(), offset),
                                 commonAlignment(store.getAlign(), offset), store.isVolatile());
      return;
    }
    forEachPart(value->getType(), [&](unsigned index, Type *, uint64_t start) {
      storeParts(store, builder.CreateExtractValue(value, index), offset + start);
    });
  }

  /// Folding turns the indices of a constant address into bytes.
  Constant *withByteOffsets(Constant *value) const { return ConstantFoldConstant(value, before); }

  Constant *padded(Constant *value) {
    Type *type = value->getType();
    if (!differs(type))
      return withByteOffsets(value);
    uint64_t size = before.getTypeAllocSize(type), filled = 0;
    if (value->isNullValue() || isa<UndefValue>(value))
      return Constant::getNullValue(bytes(size));
    SmallVector<Constant *> parts;
    auto add = [&](Constant *part, uint64_t start) {
      if (start > filled)
        parts.push_back(Constant::getNullValue(bytes(start - filled)));
      parts.push_back(part);
      filled = start + after.getTypeAllocSize(part->getType());
    };
    if (type->isAggregateType())
      forEachPart(type, [&](unsigned index, Type *, uint64_t start) {
        add(padded(value->getAggregateElement(index)), start);
      });
    else
      add(value, 0);
    if (filled < size)
      add(Constant::getNullValue(bytes(size - filled)), filled);
    return ConstantStruct::getAnon(builder.getContext(), parts, /*Packed=*/true);
  }

  const DataLayout &before, &after;
  IRBuilder<> builder;
  DenseMap<Type *, bool> answers;
};

} // namespace

void changeLayout(Module &module, const DataLayout &layout) {
  LayoutKeeper keeper(module, layout);
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      keeper.rewrite(instruction);
  for (GlobalVariable &variable : module.globals())
    keeper.rewrite(variable);
  module.setDataLayout(layout);
}

} // namespace ompjit::lowering
