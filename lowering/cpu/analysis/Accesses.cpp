#include "lowering/cpu/analysis/Accesses.h"

#include <map>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// In one block. Bounds the pairs that are compared.
constexpr size_t mostScattered = 128;

/// For the anchor of each group of loads, the loads that move up to it.
using Hoisted = DenseMap<const Instruction *, SmallVector<Instruction *>>;

/// Whether anything between `access` and `anchor` keeps the one from moving to the other. That
/// includes a load from further down, which a store would pass as the two move towards each other.
bool isPinned(Instruction &access, Instruction &anchor, const Hoisted &hoisted,
              Analyses &analyses) {
  bool isLoad = isa<LoadInst>(access);
  Instruction *first = isLoad ? &anchor : &access, *last = isLoad ? &access : &anchor;
  MemoryLocation location = MemoryLocation::get(&access);
  auto conflicts = [&](Instruction *other) {
    ModRefInfo effect = analyses.aliases.getModRefInfo(other, location);
    if (isLoad ? !isModSet(effect) : !isModOrRefSet(effect))
      return false;
    std::optional<int64_t> distance =
        isa<LoadInst, StoreInst>(other) ? bytesBetween(access, *other, analyses) : std::nullopt;
    return !distance || (*distance < accessSize(access) && -*distance < accessSize(*other));
  };
  return any_of(make_range(std::next(first->getIterator()), last->getIterator()),
                [&](Instruction &between) {
                  return conflicts(&between) || any_of(hoisted.lookup(&between), conflicts);
                });
}

/// How many elements `access` lies beyond `origin` in every lane, if that is known.
std::optional<int64_t> elementsBetween(Instruction &origin, Instruction &access,
                                       const Shapes &shapes, Analyses &analyses) {
  Value *from = getLoadStorePointerOperand(&origin), *to = getLoadStorePointerOperand(&access);
  if (shapes.of(from).kind == Shape::Likely || shapes.of(to) != shapes.of(from) ||
      !CastInst::isBitCastable(getLoadStoreType(&access), getLoadStoreType(&origin)))
    return std::nullopt;
  std::optional<int64_t> distance = bytesBetween(origin, access, analyses);
  if (!distance || *distance % accessSize(origin) != 0)
    return std::nullopt;
  return *distance / accessSize(origin);
}

/// Removes from `pending` its first access, the anchor, and all that can join it.
AccessGroup takeGroup(SmallVectorImpl<Instruction *> &pending, const Hoisted &hoisted,
                      const Shapes &shapes, Analyses &analyses) {
  Instruction *anchor = pending.front();
  bool isRun = layoutOf(*anchor, shapes) == Layout::Scattered;
  int64_t fields = isRun ? longestRunBytes / accessSize(*anchor) : interleaving(*anchor, shapes);
  std::map<int64_t, Instruction *> byField{{0, anchor}};
  for (Instruction *access : drop_begin(pending))
    if (std::optional<int64_t> field = elementsBetween(*anchor, *access, shapes, analyses);
        field && *field < byField.begin()->first + fields &&
        *field > byField.rbegin()->first - fields && !isPinned(*access, *anchor, hoisted, analyses))
      byField.emplace(*field, access);

  int64_t first = byField.begin()->first;
  if (isRun) {
    int64_t end = 1;
    for (first = 0; byField.contains(first - 1);)
      --first;
    while (byField.contains(end))
      ++end;
    fields = int64_t(bit_floor(uint64_t(end - first)));
    first = std::max(first, 1 - fields);
  }
  AccessGroup group{SmallVector<Instruction *>(fields), anchor};
  for (auto [field, access] : byField)
    if (field >= first && field < first + fields)
      group.members[field - first] = access;
  erase_if(pending, [&](Instruction *access) { return is_contained(group.members, access); });
  return group;
}

} // namespace

int64_t accessSize(const Instruction &access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

std::optional<int64_t> bytesBetween(Instruction &from, Instruction &to, Analyses &analyses) {
  auto addressOf = [&](Instruction &access) {
    return analyses.evolution.getSCEV(getLoadStorePointerOperand(&access));
  };
  std::optional<APInt> distance =
      analyses.evolution.computeConstantDifference(addressOf(to), addressOf(from));
  return distance ? distance->trySExtValue() : std::nullopt;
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
      if (isa<LoadInst, StoreInst>(access) &&
          (layoutOf(access, shapes) == Layout::Interleaved ||
           (layoutOf(access, shapes) == Layout::Scattered && accessSize(access) >= 4 &&
            loads.size() + stores.size() < mostScattered)))
        (isa<LoadInst>(access) ? loads : stores).push_back(&access);
    std::ranges::reverse(stores);
    Hoisted hoisted;
    for (auto *pending : {&loads, &stores})
      while (!pending->empty()) {
        AccessGroup group = takeGroup(*pending, hoisted, shapes, analyses);
        if (group.members.size() == 1)
          continue;
        if (pending == &loads)
          copy_if(group.members, std::back_inserter(hoisted[group.anchor]), identity());
        groups.push_back(std::move(group));
      }
  }
  return groups;
}

} // namespace ompjit::lowering::cpu
