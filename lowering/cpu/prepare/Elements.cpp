#include "lowering/cpu/prepare/Elements.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Bounds the pairs that are compared.
constexpr size_t mostAccesses = 512;

using Accesses = SmallVector<Instruction *, 4>;

/// The access that comes first in every iteration, if every iteration stores the element too.
Instruction *findFirst(const Accesses &same, const Loop &loop, DominatorTree &dominators) {
  auto *first = find_if(same, [&](Instruction *one) {
    return all_of(same, [&](Instruction *other) {
      return one == other ||
             (dominators.dominates(one, other) && getLoadStoreType(one) == getLoadStoreType(other));
    });
  });
  auto stores = filter_to_vector(same, IsaPred<StoreInst>);
  bool alwaysStores = any_of(stores, [&](Instruction *store) {
    return dominators.dominates(store->getParent(), loop.getLoopLatch());
  });
  return first != same.end() && stores.size() > 1 && alwaysStores ? *first : nullptr;
}

void keep(const Accesses &same, Instruction &first, const Loop &loop) {
  Type *type = getLoadStoreType(&first);
  Value *address = getLoadStorePointerOperand(&first);
  IRBuilder<> builder(&first.getFunction()->getEntryBlock().front());
  AllocaInst *variable = builder.CreateAlloca(type);

  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  builder.CreateAlignedStore(builder.CreateLoad(type, variable), address,
                             getLoadStoreAlignment(&first));
  for (Instruction *access : same)
    if (access == &first && isa<LoadInst>(first)) {
      builder.SetInsertPoint(first.getNextNode());
      builder.CreateStore(&first, variable);
    } else {
      access->setOperand(isa<StoreInst>(access), variable);
      access->setAAMetadata(AAMDNodes());
    }
}

bool keepElementsOf(Loop &loop, Analyses &analyses) {
  SmallVector<Instruction *, 0> accesses = accessesOf(loop);
  if (accesses.size() > mostAccesses || !loop.getLoopLatch() ||
      loop.getExitingBlock() != loop.getLoopLatch() ||
      any_of(instructionsOf(loop), [](Instruction *other) {
        return other->isAtomic() || other->isVolatile() ||
               (other->mayReadOrWriteMemory() && !isa<LoadInst, StoreInst>(other) &&
                !isHint(*other));
      }))
    return false;
  MapVector<const SCEV *, Accesses> byAddress;
  for (Instruction *access : accesses)
    byAddress[analyses.evolution.getSCEV(getLoadStorePointerOperand(access))].push_back(access);

  bool changed = false;
  for (const auto &[address, same] : byAddress) {
    Instruction *first = findFirst(same, loop, analyses.dominators);
    if (!first || analyses.loops.getLoopFor(first->getParent()) != &loop ||
        any_of(accesses, [&](Instruction *other) {
          return !is_contained(same, other) &&
                 !analyses.aliases.isNoAlias(MemoryLocation::get(first),
                                             MemoryLocation::get(other));
        }))
      continue;
    keep(same, *first, loop);
    changed = true;
  }
  return changed;
}

} // namespace

bool keepElementsInRegisters(Function &function) {
  Analyses analyses(function);
  bool changed = false;
  for (Loop *loop : analyses.loops.getLoopsInPreorder())
    if (markers::isIndependent(*loop))
      changed |= keepElementsOf(*loop, analyses);
  return changed;
}

} // namespace ompjit::lowering::cpu
