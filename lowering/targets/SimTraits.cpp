#include "lowering/targets/SimTraits.h"

#include "abi/SimAbi.h"
#include "lowering/ir/Markers.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ompjit::lowering {

bool forwards(const Use &use) {
  const User *user = use.getUser();
  if (isa<SelectInst>(user))
    return use.getOperandNo() != 0;
  return isa<PHINode, CastInst, FreezeInst, ExtractValueInst>(user);
}

bool consumes(const Use &use) {
  const User *user = use.getUser();
  if (forwards(use))
    return false;
  if (isa<StoreInst>(user))
    return use.getOperandNo() == StoreInst::getPointerOperandIndex();
  if (const auto *call = dyn_cast<CallInst>(user)) {
    const Function *callee = call->getCalledFunction();
    return callee && callee->isDeclaration() && !callee->getName().starts_with("__ompjit_");
  }
  // SROA splits and joins copied records with shifts and masks, so those prove nothing.
  if (const auto *binary = dyn_cast<BinaryOperator>(user))
    return !binary->isShift() && !binary->isBitwiseLogicOp();
  return isa<UnaryOperator, CmpInst, SelectInst, BranchInst, SwitchInst, LoadInst, AtomicRMWInst>(
      user);
}

uint32_t orderingFlags(const Instruction &instruction) {
  using abi::sim::Check;
  AtomicOrdering ordering =
      TypeSwitch<const Instruction *, AtomicOrdering>(&instruction)
          .Case<LoadInst, StoreInst, AtomicRMWInst, FenceInst>(
              [](const auto *access) { return access->getOrdering(); })
          .Case([](const AtomicCmpXchgInst *swap) { return swap->getMergedOrdering(); })
          .Default(AtomicOrdering::NotAtomic);
  if (ordering == AtomicOrdering::NotAtomic)
    return 0;
  return Check::Atomic | (isAcquireOrStronger(ordering) ? Check::Acquires : 0U) |
         (isReleaseOrStronger(ordering) ? Check::Releases : 0U);
}

DenseSet<const Instruction *> findUpdates(Function &function) {
  // It only chooses the words of a report, so it may give up on an address with many accesses.
  constexpr size_t mostAccesses = 32;
  DenseMap<const Value *, SmallVector<const Instruction *, 2>> accesses;
  for (const Instruction &instruction : instructions(function))
    if (const Value *address = getLoadStorePointerOperand(&instruction))
      accesses[address].push_back(&instruction);

  DominatorTree dominators(function);
  DenseSet<const Instruction *> updates;
  for (const auto &[address, all] : accesses) {
    if (all.size() > mostAccesses)
      continue;
    auto stores = make_filter_range(all, IsaPred<StoreInst>);
    auto precedes = [&](const Instruction *first, const Instruction *second) {
      return first->getParent() == second->getParent()
                 ? first->comesBefore(second)
                 : dominators.dominates(first->getParent(), second->getParent());
    };
    for (const Instruction *load : make_filter_range(all, IsaPred<LoadInst>))
      if (none_of(stores, [&](const Instruction *store) { return precedes(store, load); }))
        for (const Instruction *store : stores)
          if (precedes(load, store))
            updates.insert_range(std::array{load, store});
  }
  return updates;
}

SmallPtrSet<const Function *, 8> findAllocator(const Module &module) {
  SmallPtrSet<const Function *, 8> found;
  SmallVector<const Function *> pending;
  // Each link of the device library brings its own, with a number after the name.
  for (const Function &function : module)
    if (function.getName().starts_with(markers::arenaAllocate) ||
        function.getName().starts_with(markers::arenaRelease))
      pending.push_back(&function);
  while (!pending.empty())
    if (const Function *function = pending.pop_back_val();
        function && found.insert(function).second)
      for (const Instruction &instruction : instructions(*function))
        if (const auto *call = dyn_cast<CallInst>(&instruction))
          pending.push_back(call->getCalledFunction());
  return found;
}

} // namespace ompjit::lowering
