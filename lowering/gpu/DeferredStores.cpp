#include "lowering/gpu/DeferredStores.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// Bounds the pairs that are compared, and the registers that the values take.
constexpr size_t mostAccesses = 256, mostElements = 16;

using Accesses = SmallVector<Instruction *, 4>;

/// The code between a block's branch and the block at which its paths meet again.
struct Fork {
  BasicBlock *join;
  SetVector<BasicBlock *> blocks; ///< The branching block is the first.
};

std::optional<Fork> findFork(BasicBlock &head, DominatorTree &dominators,
                             PostDominatorTree &postDominators) {
  DomTreeNode *node = postDominators.getNode(&head);
  if (!node || !node->getIDom() || !node->getIDom()->getBlock())
    return std::nullopt;
  Fork fork{node->getIDom()->getBlock()};
  fork.blocks.insert(&head);
  for (size_t index = 0; index < fork.blocks.size(); ++index)
    for (BasicBlock *next : successors(fork.blocks[index])) {
      if (next == fork.join)
        continue;
      if (!dominators.properlyDominates(&head, next))
        return std::nullopt;
      fork.blocks.insert(next);
    }
  return fork.blocks.size() > 1 ? std::optional(fork) : std::nullopt;
}

/// Those from `first` to the join. None if anything else there touches memory, or may not return.
Accesses findAccesses(const Fork &fork, Instruction &first) {
  Accesses accesses;
  for (BasicBlock *block : fork.blocks)
    for (Instruction &instruction : make_range(
             block == first.getParent() ? first.getIterator() : block->begin(), block->end()))
      if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() &&
          !instruction.isVolatile())
        accesses.push_back(&instruction);
      else if (!isHint(instruction) &&
               (instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects()))
        return {};
  return accesses.size() <= mostAccesses ? accesses : Accesses();
}

/// The accesses of the element that `store` writes, from it on. None if another may overlap it.
Accesses findSameElement(const Fork &fork, StoreInst &store, Analyses &analyses) {
  // Alias scopes hold for one call, and a loop on the way may make several.
  auto placeOf = [](Instruction *access) {
    MemoryLocation place = MemoryLocation::get(access);
    place.AATags.Scope = place.AATags.NoAlias = nullptr;
    return place;
  };
  Accesses same;
  for (Instruction *access : findAccesses(fork, store)) {
    AliasResult result = analyses.aliases.alias(placeOf(&store), placeOf(access));
    if (result == AliasResult::MustAlias && getLoadStoreType(access) == getLoadStoreType(&store))
      same.push_back(access);
    else if (result != AliasResult::NoAlias)
      return {};
  }
  return same;
}

/// The elements that the fork's head stores, in the arrays of which one is stored again after it.
/// The others go along, so that neighbours can still be stored together.
SmallVector<Accesses> findElements(const Fork &fork, Analyses &analyses) {
  BasicBlock *head = fork.blocks.front();
  auto arrayOf = [](Instruction *access) {
    return getUnderlyingObject(getLoadStorePointerOperand(access), /*MaxLookup=*/0);
  };
  SmallVector<Accesses> elements;
  SmallPtrSet<const Value *, 4> storedAgain;
  SmallPtrSet<Instruction *, 16> taken;
  for (Instruction &instruction : *head) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    if (!store || taken.contains(store) || isa<AllocaInst>(arrayOf(store)))
      continue;
    Accesses same = findSameElement(fork, *store, analyses);
    if (same.empty() || any_of(same, [&](Instruction *access) { return taken.contains(access); }))
      continue;
    taken.insert_range(same);
    if (any_of(same, [&](Instruction *access) {
          return isa<StoreInst>(access) && access->getParent() != head;
        }))
      storedAgain.insert(arrayOf(store));
    elements.push_back(std::move(same));
  }
  erase_if(elements, [&](const Accesses &same) { return !storedAgain.contains(arrayOf(same[0])); });
  return elements.size() <= mostElements ? elements : SmallVector<Accesses>();
}

void defer(const Fork &fork, ArrayRef<Accesses> elements) {
  SetVector<BasicBlock *> last;
  for (BasicBlock *block : predecessors(fork.join))
    if (fork.blocks.contains(block))
      last.insert(block);
  BasicBlock *end = SplitBlockPredecessors(fork.join, last.getArrayRef(), ".stores");
  IRBuilder<> atEntry(&end->getParent()->getEntryBlock().front()), atEnd(end->getTerminator());
  for (const Accesses &same : elements) {
    Type *type = getLoadStoreType(same[0]);
    AllocaInst *variable = atEntry.CreateAlloca(type);
    Instruction *store = same[0]->clone();
    store->setOperand(0, atEnd.CreateLoad(type, variable));
    store->insertBefore(atEnd.GetInsertPoint());
    for (Instruction *access : same) {
      store->setAAMetadata(store->getAAMetadata().merge(access->getAAMetadata()));
      access->setOperand(isa<StoreInst>(access), variable);
      access->setAAMetadata(AAMDNodes());
      setLoadStoreAlignment(access, variable->getAlign());
    }
  }
}

bool deferAtOneFork(Function &function, SmallPtrSetImpl<BasicBlock *> &seen) {
  Analyses analyses(function);
  PostDominatorTree postDominators(function);
  for (BasicBlock &head : function) {
    if (!seen.insert(&head).second || none_of(head, IsaPred<StoreInst>))
      continue;
    std::optional<Fork> fork = findFork(head, analyses.dominators, postDominators);
    if (!fork)
      continue;
    if (SmallVector<Accesses> elements = findElements(*fork, analyses); !elements.empty()) {
      defer(*fork, elements);
      return true;
    }
  }
  return false;
}

} // namespace

bool deferStores(Function &function) {
  bool changed = false;
  for (SmallPtrSet<BasicBlock *, 32> seen; deferAtOneFork(function, seen);)
    changed = true;
  return changed;
}

} // namespace ompjit::lowering
