#include "lowering/gpu/OwnAtomics.h"

#include "lowering/ir/Callers.h"
#include "lowering/ir/Markers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {

void markOwnAtomics(Function &entry, Target &target) {
  auto isOwn = [](const Value *object) {
    const auto *call = dyn_cast<Instruction>(object);
    const Function *source = call ? calleeOf(*call) : nullptr;
    return isa<Argument, GlobalVariable, AllocaInst>(object) ||
           (source && source->getName() == markers::arenaAllocate);
  };
  for (Instruction &instruction : instructions(entry))
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
      SmallVector<const Value *> objects;
      getUnderlyingObjects(update->getPointerOperand(), objects, nullptr, /*MaxLookup=*/0);
      if (all_of(objects, isOwn))
        target.assumeOwnMemory(*update);
    }
}

} // namespace ompjit::lowering
