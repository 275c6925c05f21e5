#include "lowering/gpu/SwapLoops.h"

#include "lowering/ir/Machine.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ompjit::lowering {

void expandSwapLoops(Module &module, TargetMachine &machine) {
  bool hasUpdates = false;
  // The program's own loads, but for the atomic ones, which the expansion may replace.
  SmallPtrSet<const Instruction *, 32> plainLoads;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      hasUpdates |= isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction);
      if (isa<LoadInst>(instruction) && !instruction.isAtomic())
        plainLoads.insert(&instruction);
    }
  if (!hasUpdates)
    return;

  runPasses(module, machine, "require<libcall-lowering-info>,function(atomic-expand)");
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || load->isAtomic() || plainLoads.contains(load))
        continue;
      for (User *user : load->getPointerOperand()->users())
        if (auto *swap = dyn_cast<AtomicCmpXchgInst>(user))
          load->setAtomic(AtomicOrdering::Monotonic, swap->getSyncScopeID());
    }
}

} // namespace ompjit::lowering
