#include "lowering/targets/lockstep/ScalarLoads.h"

#include "lowering/ir/Callers.h"

#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::lockstep {
namespace {

bool acquires(const Instruction &instruction) {
  if (const auto *fence = dyn_cast<FenceInst>(&instruction))
    return isAcquireOrStronger(fence->getOrdering());
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return isAcquireOrStronger(load->getOrdering());
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return isAcquireOrStronger(update->getOrdering());
  const auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return swap && isAcquireOrStronger(swap->getMergedOrdering());
}

void clobberAtAcquires(Function &entry) {
  SetVector<Function *> acquiring = findFunctionsReaching(*entry.getParent(), acquires);
  if (!acquiring.contains(&entry))
    return;
  // Nothing could write through a `noalias` parameter without being given it.
  for (Argument &parameter : entry.args())
    if (!parameter.onlyReadsMemory())
      parameter.removeAttr(Attribute::NoAlias);
  auto *type = FunctionType::get(Type::getVoidTy(entry.getContext()), /*isVarArg=*/false);
  InlineAsm *clobber = InlineAsm::get(type, "", "~{memory}", /*hasSideEffects=*/true);
  for (Instruction &instruction : instructions(entry))
    if (acquires(instruction) || acquiring.contains(calleeOf(instruction)))
      IRBuilder<>(instruction.getNextNode()).CreateCall(clobber);
}

void dropScopesOfOneTrip(Function &entry) {
  CycleInfo cycles;
  cycles.compute(entry);
  SmallPtrSet<const Metadata *, 8> renewed;
  for (Instruction &instruction : instructions(entry))
    if (auto *declaration = dyn_cast<NoAliasScopeDeclInst>(&instruction);
        declaration && cycles.getCycle(declaration->getParent()))
      renewed.insert(declaration->getScopeList()->getOperand(0));
  auto isRenewed = [&](const MDOperand &scope) { return renewed.contains(scope); };
  for (Instruction &instruction : instructions(entry))
    if (MDNode *apart = instruction.getMetadata(LLVMContext::MD_noalias);
        apart && any_of(apart->operands(), isRenewed)) {
      auto lasting = to_vector_of<Metadata *>(apart->operands());
      erase_if(lasting, [&](Metadata *scope) { return renewed.contains(scope); });
      instruction.setMetadata(LLVMContext::MD_noalias, MDNode::get(entry.getContext(), lasting));
    }
}

} // namespace

void restrictScalarLoads(Function &entry) {
  clobberAtAcquires(entry);
  dropScopesOfOneTrip(entry);
}

} // namespace ompjit::lowering::lockstep
