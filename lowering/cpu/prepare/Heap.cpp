#include "lowering/cpu/prepare/Heap.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// What one function may add to its frame, well within the stack of any of libomp's threads.
constexpr uint64_t maxStackBytes = 64 << 10;
/// Beside the work on a larger block, its allocation costs little.
constexpr uint64_t smallBlockBytes = 4 << 10;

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

void spareSmallAllocations(Function &function) {
  if (!function.use_empty())
    return;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SmallVector<Instruction *> blocks;
  for (Instruction &instruction : instructions(function))
    if (calls(instruction, "malloc") && loops.getLoopFor(instruction.getParent()) &&
        MemoryUses(instruction).escapes.empty() && blocks.size() < maxStackBytes / smallBlockBytes)
      blocks.push_back(&instruction);

  for (Instruction *block : blocks) {
    IRBuilder<> builder(&function.getEntryBlock().front());
    AllocaInst *place = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), smallBlockBytes));
    place->setAlignment(Align(64));
    builder.SetInsertPoint(block);
    Value *isLarge = builder.CreateICmpUGT(block->getOperand(0), builder.getInt64(smallBlockBytes));
    auto doIfLarge = [&](Instruction *call) {
      call->moveBefore(SplitBlockAndInsertIfThen(isLarge, call, false)->getIterator());
    };
    for (Instruction *release : MemoryUses(*block).releases)
      doIfLarge(release);
    BasicBlock *test = block->getParent();
    doIfLarge(block);
    PHINode *memory =
        PHINode::Create(block->getType(), 2, "", block->getParent()->getSingleSuccessor()->begin());
    block->replaceAllUsesWith(memory);
    memory->addIncoming(block, block->getParent());
    memory->addIncoming(place, test);
  }
}

} // namespace ompjit::lowering::cpu
