#include "lowering/ir/LoopMarkers.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ompjit::lowering::markers {

bool isIndependent(const Loop &loop) { return findOptionMDForLoop(&loop, independentLoop); }

bool isProven(const Loop &loop) {
  return getOptionalIntLoopAttribute(&loop, independentLoop).value_or(noRegion) <= provenRegion;
}

bool mayGetLanes(const Loop &loop) {
  return isIndependent(loop) || findOptionMDForLoop(&loop, provableLoop);
}

bool isParallel(const Loop &loop) {
  return getOptionalIntLoopAttribute(&loop, independentLoop).value_or(noRegion) >= 0 &&
         !findOptionMDForLoop(&loop, simdLoop);
}

bool isParallelOrSimd(const Loop &loop) {
  return isParallel(loop) || findOptionMDForLoop(&loop, simdLoop);
}

const Loop *outermostForLanes(const Loop *loop) {
  const Loop *found = nullptr;
  for (; loop; loop = loop->getParentLoop())
    found = mayGetLanes(*loop) ? loop : found;
  return found;
}

bool isReductionMarker(const Value &value, StringRef prefix) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && call->getCalledOperand()->getName().starts_with(prefix);
}

bool isSharedIn(const Instruction &memory, const Loop &loop) {
  std::optional<int> region = getOptionalIntLoopAttribute(&loop, independentLoop);
  auto isListed = [&](StringRef kind) {
    const MDNode *regions = memory.getMetadata(kind);
    return regions && any_of(regions->operands(), [&](Metadata *number) {
             return region == mdconst::extract<ConstantInt>(number)->getSExtValue();
           });
  };
  return isProven(loop) ? !isListed(scratchMemory) : isListed(sharedMemory);
}

void markProven(const Loop &loop, int region, ArrayRef<AllocaInst *> scratch) {
  setProperty(*loop.getLoopLatch()->getTerminator(), independentLoop, region);
  LLVMContext &context = loop.getHeader()->getContext();
  MDNode *own = MDNode::get(
      context, ConstantAsMetadata::get(ConstantInt::getSigned(Type::getInt32Ty(context), region)));
  for (AllocaInst *memory : scratch)
    memory->setMetadata(scratchMemory,
                        MDNode::concatenate(memory->getMetadata(scratchMemory), own));
}

void setProperty(Instruction &closer, StringRef name, std::optional<int> value) {
  LLVMContext &context = closer.getContext();
  SmallVector<Metadata *> property{MDString::get(context, name)};
  if (value)
    property.push_back(
        ConstantAsMetadata::get(ConstantInt::getSigned(Type::getInt32Ty(context), *value)));
  closer.setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(
                                               context, closer.getMetadata(LLVMContext::MD_loop),
                                               {name}, {MDNode::get(context, property)}));
}

void removeReductions(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    if (!function.getName().starts_with(anyReduction))
      continue;
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      if (!call->use_empty())
        call->replaceAllUsesWith(call->getArgOperand(0));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

void removeAll(Module &module) {
  removeReductions(module);
  // The latches of one loop must go on sharing one identifier.
  DenseMap<MDNode *, MDNode *> unmarked;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      instruction.setMetadata(sharedMemory, nullptr);
      instruction.setMetadata(scratchMemory, nullptr);
      MDNode *loop = instruction.getMetadata(LLVMContext::MD_loop);
      if (!findOptionMDForLoopID(loop, independentLoop) && !findOptionMDForLoopID(loop, simdLoop) &&
          !findOptionMDForLoopID(loop, provableLoop))
        continue;
      MDNode *&replacement = unmarked[loop];
      if (!replacement)
        replacement = makePostTransformationMetadata(module.getContext(), loop, {prefix}, {});
      instruction.setMetadata(LLVMContext::MD_loop, replacement);
    }
}

} // namespace ompjit::lowering::markers
