#include "lowering/ir/Stacks.h"

#include "abi/LargeVariables.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// In bytes. From here on, a call costs little beside the use of the variable.
constexpr uint64_t largestOnStack = 32 << 10;

bool mayBeLarge(const AllocaInst &variable) {
  std::optional<TypeSize> size = variable.getAllocationSize(variable.getDataLayout());
  return !size || *size > largestOnStack;
}

/// Leaves the builder in a block that runs only if `condition` holds.
void enterRareCase(IRBuilder<> &builder, Value *condition) {
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), /*Unreachable=*/false,
                                MDBuilder(builder.getContext()).createUnlikelyBranchWeights()));
}

void allocateIfLarge(AllocaInst &variable, Value *hasAllocated) {
  for (User *user : make_early_inc_range(variable.users()))
    if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
      marker->eraseFromParent();
  IRBuilder<> builder(&variable);
  Type *size = builder.getInt64Ty();
  Value *bytes = builder.CreateMul(
      builder.CreateZExtOrTrunc(variable.getArraySize(), size),
      builder.getInt64(variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType())));
  Value *isLarge = builder.CreateICmpUGT(bytes, builder.getInt64(largestOnStack));
  AllocaInst *place = builder.CreateAlloca(
      builder.getInt8Ty(), builder.CreateSelect(isLarge, builder.getInt64(1), bytes));
  place->setAlignment(variable.getAlign());

  if (!isa<Constant>(isLarge))
    enterRareCase(builder, isLarge);
  builder.CreateStore(builder.getTrue(), hasAllocated);
  CallInst *block = builder.CreateCall(
      variable.getModule()->getOrInsertFunction(abi::allocateVariableSymbol, builder.getPtrTy(),
                                                builder.getPtrTy(), size, size),
      {place, bytes, builder.getInt64(variable.getAlign().value())});
  Value *address = block;
  if (!isa<Constant>(isLarge)) {
    builder.SetInsertPoint(&variable);
    PHINode *either = builder.CreatePHI(builder.getPtrTy(), 2);
    either->addIncoming(place, place->getParent());
    either->addIncoming(block, block->getParent());
    address = either;
  }
  variable.replaceAllUsesWith(address);
  variable.eraseFromParent();
}

/// `end` is a return or an `llvm.stackrestore`.
void releaseAt(Instruction &end, Value *hasAllocated) {
  IRBuilder<> builder(&end);
  enterRareCase(builder, builder.CreateLoad(builder.getInt1Ty(), hasAllocated));
  Value *top = isa<ReturnInst>(end) ? builder.CreateIntrinsic(Intrinsic::addressofreturnaddress,
                                                              builder.getPtrTy(), {})
                                    : end.getOperand(0);
  builder.CreateCall(end.getModule()->getOrInsertFunction(abi::releaseVariablesSymbol,
                                                          builder.getVoidTy(), builder.getPtrTy()),
                     top);
}

void moveLargeVariables(Function &function) {
  SmallVector<AllocaInst *> large, fixed;
  SmallVector<Instruction *> ends;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (call && call->isMustTailCall())
      return;
    auto *variable = dyn_cast<AllocaInst>(&instruction);
    if (variable && mayBeLarge(*variable))
      large.push_back(variable);
    if (variable && variable->isStaticAlloca())
      fixed.push_back(variable);
    if (isa<ReturnInst>(instruction) || (call && call->getIntrinsicID() == Intrinsic::stackrestore))
      ends.push_back(&instruction);
  }
  if (large.empty())
    return;

  // Variables of the whole function go first, as its first block may be split.
  BasicBlock &entry = function.getEntryBlock();
  IRBuilder<> builder(&entry, entry.begin());
  Value *hasAllocated = builder.CreateAlloca(builder.getInt1Ty());
  Instruction *start = builder.CreateStore(builder.getFalse(), hasAllocated);
  for (AllocaInst *variable : fixed)
    variable->moveAfter(start);
  for (AllocaInst *variable : large)
    allocateIfLarge(*variable, hasAllocated);
  for (Instruction *end : ends)
    releaseAt(*end, hasAllocated);
}

} // namespace

void guardStacks(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration()) {
      moveLargeVariables(function);
      function.addFnAttr("probe-stack", "inline-asm");
    }
}

} // namespace ompjit::lowering
