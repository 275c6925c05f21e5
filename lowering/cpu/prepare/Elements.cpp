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
  bool alwaysStores = any_of(same, [&](Instruction *access) {
    return isa<StoreInst>(access) && dominators.dominates(access->getParent(), loop.getLoopLatch());
  });
  return first != same.end() && alwaysStores ? *first : nullptr;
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

  SmallVector<const SCEV *> kept;
  auto tryToKeep = [&](const Accesses &same) {
    Instruction *first = findFirst(same, loop, analyses.dominators);
    if (!first || analyses.loops.getLoopFor(first->getParent()) != &loop ||
        any_of(accesses, [&](Instruction *other) {
          return !is_contained(same, other) &&
                 !analyses.aliases.isNoAlias(MemoryLocation::get(first),
                                             MemoryLocation::get(other));
        }))
      return false;
    keep(same, *first, loop);
    return true;
  };
  for (const auto &[address, same] : byAddress)
    if (count_if(same, IsaPred<StoreInst>) > 1 && tryToKeep(same))
      kept.push_back(address);
  // The other fields of such a record are stored beside it, so that lanes can store them together.
  for (const auto &[address, same] : byAddress)
    if (count_if(same, IsaPred<StoreInst>) == 1 && any_of(kept, [&](const SCEV *field) {
          return analyses.evolution.computeConstantDifference(address, field).has_value();
        }))
      tryToKeep(same);
  return !kept.empty();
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
