#include "lowering/cpu/prepare/Heap.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// What one function may add to its frame, well within the stack of any of libomp's threads.
constexpr uint64_t maxStackBytes = 64 << 10;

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
