#include "lowering/cpu/analysis/Accesses.h"

#include <map>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr int64_t maxInterleaving = 8;

/// Whether anything between `access` and `anchor` keeps the one from moving to the other.
bool isPinned(Instruction &access, Instruction &anchor, AAResults &aliases) {
  bool isLoad = isa<LoadInst>(access);
  Instruction *first = isLoad ? &anchor : &access, *last = isLoad ? &access : &anchor;
  MemoryLocation location = MemoryLocation::get(&access);
  return any_of(make_range(std::next(first->getIterator()), last->getIterator()),
                [&](Instruction &between) {
                  ModRefInfo effect = aliases.getModRefInfo(&between, location);
                  return isLoad ? isModSet(effect) : isModOrRefSet(effect);
                });
}

/// Removes from `pending` its first access, the anchor, and all that can join it.
AccessGroup takeGroup(SmallVectorImpl<Instruction *> &pending, const Shapes &shapes,
                      Analyses &analyses) {
  Instruction *anchor = pending.front();
  Value *origin = getLoadStorePointerOperand(anchor);
  int64_t size = accessSize(*anchor), fields = interleaving(*anchor, shapes);
  std::map<int64_t, Instruction *> byField{{0, anchor}};

  auto join = [&](Instruction *access) {
    Value *address = getLoadStorePointerOperand(access);
    if (shapes.of(origin).kind != Shape::Strided || shapes.of(address) != shapes.of(origin) ||
        !CastInst::isBitCastable(getLoadStoreType(access), getLoadStoreType(anchor)))
      return false;
    std::optional<APInt> distance = analyses.evolution.computeConstantDifference(
        analyses.evolution.getSCEV(address), analyses.evolution.getSCEV(origin));
    if (!distance || distance->srem(size) != 0)
      return false;
    int64_t field = distance->getSExtValue() / size;
    return field < byField.begin()->first + fields && field > byField.rbegin()->first - fields &&
           !isPinned(*access, *anchor, analyses.aliases) && byField.emplace(field, access).second;
  };
  erase_if(pending, [&](Instruction *access) { return access == anchor || join(access); });

  AccessGroup group{SmallVector<Instruction *>(fields), anchor};
  for (auto [field, access] : byField)
    group.members[field - byField.begin()->first] = access;
  return group;
}

} // namespace

int64_t accessSize(const Instruction &access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

Layout layoutOf(const Instruction &access, const Shapes &shapes) {
  Shape address = shapes.of(getLoadStorePointerOperand(&access));
  int64_t size = accessSize(access);
  if (address.isVarying() || address.stride % size != 0)
    return Layout::Scattered;
  int64_t distance = address.stride / size;
  if (distance == 0)
    return Layout::Uniform;
  if (std::abs(distance) == 1)
    return distance == 1 ? Layout::Contiguous : Layout::Reversed;
  return distance > 0 && distance <= maxInterleaving ? Layout::Interleaved : Layout::Scattered;
}

SmallVector<AccessGroup> groupAccesses(const Shapes &shapes, Analyses &analyses) {
  SmallVector<AccessGroup> groups;
  for (BasicBlock *block : shapes.tree.blocks()) {
    SmallVector<Instruction *> loads, stores;
    for (Instruction &access : *block)
      if (isa<LoadInst, StoreInst>(access) && layoutOf(access, shapes) == Layout::Interleaved)
        (isa<LoadInst>(access) ? loads : stores).push_back(&access);
    std::ranges::reverse(stores);
    for (auto *pending : {&loads, &stores})
      while (!pending->empty())
        groups.push_back(takeGroup(*pending, shapes, analyses));
  }
  return groups;
}

} // namespace ompjit::lowering::cpu
