#include "lowering/ir/Allocas.h"

#include "lowering/ir/OwnMemory.h"
#include "support/Try.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ompjit::lowering {

void hoistAllocas(Module &module) {
  for (Function &function : module) {
    SmallVector<AllocaInst *> fixed;
    for (Instruction &instruction : instructions(function))
      if (auto *variable = dyn_cast<AllocaInst>(&instruction);
          variable && isa<Constant>(variable->getArraySize()))
        fixed.push_back(variable);
    for (AllocaInst *variable : reverse(fixed))
      if (variable != &function.getEntryBlock().front())
        variable->moveBefore(function.getEntryBlock().begin());
  }
}

Status checkAllocas(const Module &module) {
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function)) {
      const auto *variable = dyn_cast<AllocaInst>(&instruction);
      if (variable && (variable->getAddressSpace() != module.getDataLayout().getAllocaAddrSpace() ||
                       (isa<Constant>(variable->getArraySize()) && !variable->isStaticAlloca())))
        return makeError(ErrorKind::Internal, "misplaced alloca in '", function.getName().str(),
                         "'");
    }
  return {};
}

AllocaInst *replaceBlock(Instruction &block, uint64_t bytes, Align alignment,
                         ArrayRef<Instruction *> releases) {
  IRBuilder<> builder(&block.getFunction()->getEntryBlock().front());
  AllocaInst *variable = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  variable->setAlignment(alignment);
  for (Instruction *release : releases)
    release->eraseFromParent();
  block.replaceAllUsesWith(variable);
  block.eraseFromParent();
  return variable;
}

void replaceVariable(AllocaInst &variable, Value *address) {
  for (User *user : make_early_inc_range(variable.users()))
    if (isa<LifetimeIntrinsic>(user))
      cast<Instruction>(user)->eraseFromParent();
  variable.replaceAllUsesWith(address);
  variable.eraseFromParent();
}

void dropStackMarks(Function &function) {
  SmallVector<Instruction *> marks;
  for (Instruction &instruction : instructions(function)) {
    if (auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && !variable->isStaticAlloca())
      return;
    if (isStackMark(instruction))
      marks.push_back(&instruction);
  }
  for (Instruction *mark : marks) {
    if (!mark->use_empty())
      mark->replaceAllUsesWith(Constant::getNullValue(mark->getType()));
    mark->eraseFromParent();
  }
}

} // namespace ompjit::lowering
