#include "lowering/ir/OwnMemory.h"

#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering {

bool isOwnMemory(const Value &value) {
  return isa<AllocaInst>(value) ||
         (isa<CallInst>(value) && !isa<IntrinsicInst>(value) && value.getType()->isPointerTy());
}

bool calls(const Instruction &instruction, StringRef function) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() && callee->getName() == function;
}

bool isHint(const Instruction &instruction) {
  return isa<AssumeInst, LifetimeIntrinsic, NoAliasScopeDeclInst>(instruction);
}

bool isStackMark(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call &&
         is_contained({Intrinsic::stacksave, Intrinsic::stackrestore}, call->getIntrinsicID());
}

MemoryUses::MemoryUses(Instruction &memory) {
  SmallVector<Instruction *> addresses{&memory};
  while (!addresses.empty())
    for (Use &use : addresses.pop_back_val()->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst>(user))
        addresses.push_back(user);
      else if (isa<LoadInst, MemIntrinsic>(user) || (isa<StoreInst>(user) && use.getOperandNo()))
        accesses.push_back(user);
      else if (calls(*user, "free"))
        releases.push_back(user);
      else if (!isa<ICmpInst>(user) && !isHint(*user) && !markers::isReductionMarker(*user))
        escapes.push_back(user);
    }
}

Value *offsetInto(const Value &memory, Instruction &access, IRBuilderBase &builder) {
  Value *offset = builder.getInt64(0);
  for (Value *step = getLoadStorePointerOperand(&access); step != &memory;
       step = cast<User>(step)->getOperand(0))
    offset = builder.CreateAdd(offset,
                               emitGEPOffset(&builder, access.getDataLayout(), cast<User>(step)));
  return offset;
}

void interleaveAccess(Instruction &access, Value *offset, uint64_t elementSize, Value *copies,
                      unsigned count, Value *copy) {
  IRBuilder<> builder(&access);
  uint64_t size = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  if (size < elementSize) {
    copies = builder.CreatePtrAdd(copies, builder.CreateAnd(offset, elementSize - 1));
    offset = builder.CreateAnd(offset, -elementSize);
  }
  Value *first = builder.CreatePtrAdd(copies, builder.CreateMul(offset, builder.getInt64(count)));
  access.setOperand(isa<StoreInst>(access),
                    builder.CreateGEP(builder.getIntNTy(8 * elementSize), first, copy));
  setLoadStoreAlignment(&access, Align(size));
}

} // namespace ompjit::lowering
