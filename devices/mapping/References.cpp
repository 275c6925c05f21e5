// OpenMP's reference counts.

#include "devices/mapping/BlockTable.h"
#include "devices/mapping/Rules.h"

namespace ompjit::devices {

void BlockTable::countContainers(std::span<const MapEntry> entries) {
  for (size_t i = 0; i < entries.size(); ++i)
    if (holdsReference(entries[i]) && entries[i].flags & MapEntry::Container &&
        blocks[i]->namedIn != construct && firstChange(blocks[i]->containers))
      ++blocks[i]->containers.value;
}

Status BlockTable::startExit(std::span<const MapEntry> entries) {
  OMPJIT_TRY(startConstruct(entries, /*entering=*/false));
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!blocks[i] || !(entries[i].flags & MapEntry::Container))
      continue;
    Block::Count &count = blocks[i]->containers;
    if (firstChange(count)) {
      count.before = count.value;
      count.value -= count.value > 0;
    }
    // The references that are left are the record's own.
    if (!count.before && blocks[i]->named)
      blocks[i] = nullptr;
  }
  return {};
}

void BlockTable::addReferences(std::span<const MapEntry> entries) {
  for (size_t i = 0; i < entries.size(); ++i)
    if (blocks[i] && holdsReference(entries[i]) && firstChange(blocks[i]->countFor(entries[i])))
      ++blocks[i]->countFor(entries[i]).value;
}

Status BlockTable::dropReferences(std::span<const MapEntry> entries) {
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!blocks[i] || !holdsReference(entries[i]))
      continue;
    Block::Count &count = blocks[i]->countFor(entries[i]);
    if (firstChange(count)) {
      count.before = count.value;
      count.value -= count.value > 0;
    }
    if (blocks[i]->isDeletedBy(entries[i]))
      count.value = 0;
  }

  bool removes = false;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!blocks[i])
      continue;
    bool last = blocks[i]->unreferenced();
    removes |= last;
    if (entries[i].flags & MapEntry::From && (last || entries[i].flags & MapEntry::Always))
      plan(Event::CopyOut, entries[i], *blocks[i]);
  }
  if (!transfers.empty())
    if (Status status = transfer(Event::CopyOut); !status) {
      for (size_t i = 0; i < entries.size(); ++i)
        if (blocks[i] && holdsReference(entries[i]))
          blocks[i]->countFor(entries[i]).value = blocks[i]->countFor(entries[i]).before;
      return status;
    }
  if (!removes)
    return {};

  for (size_t i = 0; i < entries.size(); ++i)
    if (blocks[i] && blocks[i]->unreferenced())
      detach(entries[i]);
  // Several entries may lie in one block.
  std::erase_if(blocks, [](Block *block) { return !block || !block->unreferenced(); });
  std::ranges::sort(blocks, {}, [](Block *block) { return block->host.begin; });
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  for (Block *block : blocks)
    remove(*block);
  return {};
}

} // namespace ompjit::devices
