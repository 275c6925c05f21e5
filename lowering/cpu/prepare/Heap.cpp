#include "lowering/cpu/prepare/Heap.h"

#include "lowering/cpu/Markers.h"
#include "lowering/cpu/analysis/OwnMemory.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// In one function.
constexpr uint64_t maxStackBytes = 64 << 10;

} // namespace

void moveBlocksToStack(Function &function) {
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
    IRBuilder<> builder(&function.getEntryBlock().front());
    AllocaInst *variable = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
    variable->setAlignment(Align(64));
    variable->setMetadata(markers::sharedMemory, block->getMetadata(markers::sharedMemory));
    for (Instruction *release : uses.releases)
      release->eraseFromParent();
    block->replaceAllUsesWith(variable);
    block->eraseFromParent();
  }
}

} // namespace ompjit::lowering::cpu
