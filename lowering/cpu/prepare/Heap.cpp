#include "lowering/cpu/prepare/Heap.h"

#include "lowering/cpu/Markers.h"
#include "lowering/cpu/analysis/OwnMemory.h"
#include "lowering/kernel/Allocas.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// In one function.
constexpr uint64_t maxStackBytes = 64 << 10;

void dropStackMarks(Function &function) {
  SmallVector<Instruction *> marks;
  for (Instruction &instruction : instructions(function)) {
    if (auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && !variable->isStaticAlloca())
      return;
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call &&
        is_contained({Intrinsic::stacksave, Intrinsic::stackrestore}, call->getIntrinsicID()))
      marks.push_back(call);
  }
  for (Instruction *mark : marks) {
    if (!mark->use_empty())
      mark->replaceAllUsesWith(PoisonValue::get(mark->getType()));
    mark->eraseFromParent();
  }
}

} // namespace

void moveBlocksToStack(Function &function) {
  dropStackMarks(function);
  // Only the entry is sure not to recurse.
  if (!function.use_empty())
    return;
  uint64_t room = maxStackBytes;
  SmallVector<CallInst *> blocks;
  for (Instruction &instruction : instructions(function))
    if (calls(instruction, "malloc") && isa<ConstantInt>(instruction.getOperand(0)))
      blocks.push_back(cast<CallInst>(&instruction));

  for (CallInst *block : blocks) {
    uint64_t bytes = cast<ConstantInt>(block->getArgOperand(0))->getZExtValue();
    MemoryUses uses(*block);
    if (bytes > room || !uses.escapes.empty())
      continue;
    room -= bytes;
    MDNode *regions = block->getMetadata(markers::sharedMemory);
    replaceBlock(*block, bytes, Align(64), uses.releases)
        ->setMetadata(markers::sharedMemory, regions);
  }
}

} // namespace ompjit::lowering::cpu
