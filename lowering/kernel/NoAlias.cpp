#include "lowering/kernel/NoAlias.h"

#include "abi/KernelAbi.h"
#include "abi/LibraryFunctions.h"
#include "lowering/ir/OwnMemory.h"
#include "lowering/targets/Math.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"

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
    if (callee && callee->isDeclaration() &&
        is_contained({abi::Effect::Reports, abi::Effect::Stops},
                     abi::findLibraryFunction(callee->getName()).effect))
      return true;
    if (!callee || !(callee->isIntrinsic() || findMathFunction(*callee)))
      return false;
    return all_of(call->args(), [&](Value *argument) {
      return !argument->getType()->isPtrOrPtrVectorTy() || trace(argument, true);
    });
  }

  bool isWritten(const Argument &slot) const { return written.contains(&slot); }
  bool mayChangeUnseen(const Argument &slot) const { return synchronises && isWritten(slot); }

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

/// Each slot that is written has a scope, and the others share one.
void separateByScopes(Function &entry, ArrayRef<Argument *> slots, const Accesses &accesses) {
  LLVMContext &context = entry.getContext();
  MDBuilder metadata(context);
  MDNode *domain = metadata.createAnonymousAliasScopeDomain("slots");
  SmallVector<Metadata *> scopes{metadata.createAnonymousAliasScope(domain)};
  DenseMap<const Value *, Metadata *> scopeOf;
  for (Argument *slot : slots)
    scopeOf[slot] = accesses.isWritten(*slot)
                        ? scopes.emplace_back(metadata.createAnonymousAliasScope(domain))
                        : scopes.front();
  for (Instruction &access : instructions(entry)) {
    const Value *address =
        isa<AtomicRMWInst>(access) ? access.getOperand(0) : getLoadStorePointerOperand(&access);
    Metadata *own = address ? scopeOf.lookup(getUnderlyingObject(address, 0)) : nullptr;
    if (!own)
      continue;
    auto others = filter_to_vector(scopes, [&](Metadata *scope) { return scope != own; });
    for (auto [kind, list] : {std::pair(LLVMContext::MD_alias_scope, MDNode::get(context, own)),
                              std::pair(LLVMContext::MD_noalias, MDNode::get(context, others))})
      access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind), list));
  }
}

} // namespace

void markDisjointAddresses(Function &entry, bool usesScopes) {
  Accesses accesses;
  bool areTraced = true;
  for (Instruction &instruction : instructions(entry))
    areTraced &= accesses.scan(instruction);
  SmallVector<Argument *> others;
  for (Argument &slot : drop_begin(entry.args(), 1 + abi::headerSlots)) {
    if (!slot.getType()->isPointerTy())
      continue;
    if (areTraced && !accesses.mayChangeUnseen(slot))
      slot.addAttr(Attribute::NoAlias);
    else
      others.push_back(&slot);
  }
  if (usesScopes && others.size() > 1)
    separateByScopes(entry, others, accesses);
}

} // namespace ompjit::lowering
