#include "lowering/host/EarlyExits.h"

#include "abi/Descriptor.h"
#include "lowering/support/Builder.h"
#include "lowering/support/Layout.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// `CFI_attribute_allocatable`
constexpr int64_t allocatableAttribute = 2;

bool holdsDescriptor(Type type) {
  auto record = dyn_cast<LLVM::LLVMStructType>(innermostElement(type));
  return record && (descriptorRank(record) || llvm::any_of(record.getBody(), holdsDescriptor));
}

/// Deallocates each allocatable within the object of `type` at `address`.
void deallocateWithin(Builder &builder, Type type, Value address) {
  auto member = [&](LLVM::GEPArg index) {
    return builder.make<LLVM::GEPOp>(builder.pointerType(), type, address,
                                     ArrayRef<LLVM::GEPArg>{0, index});
  };
  if (!holdsDescriptor(type))
    return;
  if (descriptorRank(type)) {
    Value attribute = builder.load(
        builder.getI8Type(), builder.element(builder.getI8Type(), address,
                                             int32_t{offsetof(abi::DescriptorHeader, attribute)}));
    Value wanted = builder.constant(builder.getI8Type(), allocatableAttribute);
    // With `STAT=`, an allocatable that is not allocated is no error.
    builder.ifThen(builder.compare(LLVM::ICmpPredicate::eq, attribute, wanted), [&] {
      builder.call("_FortranAAllocatableDeallocate",
                   {address, builder.i1(true), builder.null(), builder.null(), builder.i32(0)},
                   builder.getI32Type());
    });
  } else if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    builder.loop(
        builder.i64(0), builder.i64(static_cast<int64_t>(array.getNumElements())), builder.i64(1),
        [&](Value index) { deallocateWithin(builder, array.getElementType(), member(index)); });
  } else {
    for (auto [index, field] : llvm::enumerate(cast<LLVM::LLVMStructType>(type).getBody()))
      deallocateWithin(builder, field, member(static_cast<int32_t>(index)));
  }
}

/// Gives each block that `function` allocates and frees a slot, which holds it while it lives.
SmallVector<Value> trackBlocks(LLVM::LLVMFuncOp function) {
  llvm::MapVector<Value, SmallVector<Operation *>> frees;
  for (auto call : function.getBody().getOps<LLVM::CallOp>())
    if (call.getCallee() == "free")
      if (auto source = call.getOperand(0).getDefiningOp<LLVM::CallOp>();
          source && source.getCallee() == "malloc")
        frees[source.getResult()].push_back(call);

  SmallVector<Value> slots;
  for (auto &[block, calls] : frees) {
    Builder builder(function.getLoc(), &function.front());
    Value slot = slots.emplace_back(builder.allocate(builder.pointerType()));
    builder.store(builder.null(), slot);
    builder.setInsertionPointAfterValue(block);
    builder.store(block, slot);
    for (Operation *call : calls) {
      builder.setInsertionPoint(call);
      builder.store(builder.null(), slot);
    }
  }
  return slots;
}

} // namespace

void releaseLocals(LLVM::LLVMFuncOp function, ArrayRef<Operation *> exits) {
  if (exits.empty())
    return;
  // A descriptor without a name is only a copy of another.
  auto variables =
      llvm::filter_to_vector(function.front().getOps<LLVM::AllocaOp>(), [](LLVM::AllocaOp slot) {
        return slot->hasAttr("bindc_name") && constantOf(slot.getArraySize()) == 1 &&
               holdsDescriptor(slot.getElemType());
      });
  // A variable of a BLOCK is not initialised until that is entered.
  for (LLVM::AllocaOp variable : variables) {
    Builder builder(variable->getNextNode());
    builder.store(builder.make<LLVM::ZeroOp>(variable.getElemType()), variable);
  }
  SmallVector<Value> slots = trackBlocks(function);

  for (Operation *exit : exits) {
    Builder builder(exit);
    for (LLVM::AllocaOp variable : variables)
      deallocateWithin(builder, variable.getElemType(), variable);
    for (Value slot : slots)
      builder.call("free", builder.load(builder.pointerType(), slot));
  }
}

} // namespace ompjit::lowering
