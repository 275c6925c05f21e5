#include "lowering/gpu/Spill.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/Markers.h"
#include "lowering/kernel/Context.h"
#include "lowering/kernel/Entry.h"
#include "lowering/kernel/Library.h"
#include "lowering/kernel/StackLimits.h"
#include "lowering/kernel/team/Forks.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// `start` is where the function's own code begins.
void spill(Function &function, Value *context, BasicBlock::iterator start,
           ArrayRef<AllocaInst *> variables) {
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  Constant *null = Constant::getNullValue(builder.getPtrTy());
  Value *top = builder.CreateAlloca(builder.getPtrTy(), nullptr, "spilled");
  builder.SetInsertPoint(start);
  Instruction *opened = builder.CreateStore(null, top);

  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    builder.SetInsertPoint(&instruction);
    auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (isa<ReturnInst>(instruction)) {
      callRoutine(builder, "ompjit_pop", {context, top, null});
    } else if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::stacksave) {
      intrinsic->replaceAllUsesWith(builder.CreateLoad(builder.getPtrTy(), top));
      intrinsic->eraseFromParent();
    } else if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::stackrestore) {
      callRoutine(builder, "ompjit_pop", {context, top, intrinsic->getArgOperand(0)});
      intrinsic->eraseFromParent();
    }
  }

  for (AllocaInst *variable : variables) {
    builder.SetInsertPoint(variable->isStaticAlloca() ? opened->getNextNode() : variable);
    if (variable->getDebugLoc())
      builder.SetCurrentDebugLocation(variable->getDebugLoc());
    // A negative count, which Fortran allows, means none.
    Value *count = builder.CreateBinaryIntrinsic(
        Intrinsic::smax, builder.CreateSExt(variable->getArraySize(), builder.getInt64Ty()),
        builder.getInt64(0));
    uint64_t size = function.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
    Value *address = callRoutine(builder, "ompjit_push",
                                 {context, top, builder.CreateMul(count, builder.getInt64(size)),
                                  builder.getInt64(variable->getAlign().value())},
                                 builder.getPtrTy());
    replaceVariable(*variable, address);
  }
}

} // namespace

void spillVariables(Function &entry, ArrayRef<AllocaInst *> homeless, bool sharesStacks) {
  CallInst *start = findSequentialStart(entry);
  for (Function &function : *entry.getParent()) {
    SmallVector<AllocaInst *> variables;
    for (Instruction &instruction : instructions(function))
      if (auto *variable = dyn_cast<AllocaInst>(&instruction);
          variable && !variable->hasMetadata(markers::ownAlloca) &&
          (isOversized(*variable) || is_contained(homeless, variable) ||
           (sharesStacks && PointerMayBeCaptured(variable, true))))
        variables.push_back(variable);

    if (&function == &entry && !variables.empty())
      spill(entry, start->getArgOperand(1), std::next(start->getIterator()), variables);
    else if (function.hasFnAttribute(markers::takesContext) && !variables.empty())
      spill(function, function.getArg(0), function.getEntryBlock().begin(), variables);
    else if (variables.empty())
      dropStackMarks(function);
  }
}

} // namespace ompjit::lowering
