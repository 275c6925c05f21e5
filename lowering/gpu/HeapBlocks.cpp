#include "lowering/gpu/HeapBlocks.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/OwnMemory.h"
#include "lowering/kernel/Library.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {

bool moveBlocksOffHeap(Function &entry) {
  // A driver reserves the frame for every thread that the GPU can hold.
  constexpr uint64_t mostBytes = 4 << 10;
  auto calls = [](const Instruction &instruction, StringRef name) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call && call->getCalledOperand()->getName() == name;
  };
  SmallVector<Instruction *> blocks;
  for (Instruction &instruction : instructions(entry))
    if (calls(instruction, markers::arenaAllocate) && isa<ConstantInt>(instruction.getOperand(1)))
      blocks.push_back(&instruction);

  uint64_t used = 0;
  for (Instruction *block : blocks) {
    uint64_t bytes = std::max<uint64_t>(cast<ConstantInt>(block->getOperand(1))->getZExtValue(), 1);
    MemoryUses uses(*block);
    auto isRelease = [&](Instruction *user) { return calls(*user, markers::arenaRelease); };
    if (bytes > mostBytes - used || !all_of(uses.escapes, isRelease))
      continue;
    used += bytes;
    replaceBlock(*block, bytes, Align(16), uses.escapes);
  }
  return used > 0;
}

} // namespace ompjit::lowering
