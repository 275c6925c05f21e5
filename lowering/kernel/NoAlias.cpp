#include "lowering/kernel/NoAlias.h"

#include "abi/KernelAbi.h"
#include "lowering/ir/OwnMemory.h"
#include "lowering/targets/Math.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

class Accesses {
public:
  /// False if some access may go through an address that cannot be traced to its slot.
  bool scan(Instruction &instruction) {
    synchronises |= instruction.isAtomic();
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      return trace(load->getPointerOperand(), load->isAtomic());
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      return trace(store->getPointerOperand(), true);
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
      return trace(instruction.getOperand(0), true);
    if (auto *copy = dyn_cast<MemTransferInst>(&instruction))
      return trace(copy->getRawDest(), true) && trace(copy->getRawSource(), false);
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || call->onlyAccessesInaccessibleMemory())
      return true;
    Function *callee = call->getCalledFunction();
    if (callee && callee->getName().starts_with("__ompjit_") && callee->isDeclaration())
      return synchronises = true;
    if (calls(*call, "malloc") || calls(*call, "free"))
      return true;
    if (!callee || !(callee->isIntrinsic() || findMathFunction(*callee)))
      return false;
    return all_of(call->args(), [&](Value *argument) {
      return !argument->getType()->isPtrOrPtrVectorTy() || trace(argument, true);
    });
  }

  bool mayChangeUnseen(const Argument &slot) const {
    return synchronises && written.contains(&slot);
  }

private:
  bool trace(const Value *address, bool writes) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
    if (writes)
      written.insert_range(objects);
    return all_of(objects, [](const Value *object) {
      // An invariant load gives the host targets their team memory.
      const auto *load = dyn_cast<LoadInst>(object);
      return isa<Argument, AllocaInst, Constant>(object) ||
             (isa<CallInst>(object) && calls(*cast<CallInst>(object), "malloc")) ||
             (load && load->hasMetadata(LLVMContext::MD_invariant_load));
    });
  }

  SmallPtrSet<const Value *, 16> written;
  bool synchronises = false;
};

} // namespace

void markDisjointAddresses(Function &entry) {
  Accesses accesses;
  for (Instruction &instruction : instructions(entry))
    if (!accesses.scan(instruction))
      return;
  for (Argument &slot : drop_begin(entry.args(), 1 + abi::headerSlots))
    if (slot.getType()->isPointerTy() && !accesses.mayChangeUnseen(slot))
      slot.addAttr(Attribute::NoAlias);
}

} // namespace ompjit::lowering
