#include "devices/mapping/PresentTable.h"

#include "devices/mapping/Rules.h"

namespace ompjit::devices {

Result<void *> PresentTable::createStorage(Range range, const MapEntry &first) {
  // The skew keeps the members of a partly mapped record as aligned as they are on the host.
  return device.allocate({range.size(), first.name, unsigned(range.begin % Allocation::alignment)});
}

void PresentTable::destroyStorage(Block &block) { device.release(block.device); }

Status PresentTable::enter(std::span<MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(place(entries));
  for (size_t i = 0; i < entries.size(); ++i)
    if (holdsReference(entries[i]) && firstChange(blocks[i]->countFor(entries[i])))
      ++blocks[i]->countFor(entries[i]).value;
  return {};
}

Status PresentTable::exit(std::span<const MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(startConstruct(entries, /*entering=*/false));

  for (size_t i = 0; i < entries.size(); ++i) {
    if (!blocks[i] || !holdsReference(entries[i]))
      continue;
    Block::Count &count = blocks[i]->countFor(entries[i]);
    if (firstChange(count)) {
      count.before = count.value;
      count.value -= count.value > 0;
    }
    if (entries[i].flags & MapEntry::Delete)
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
  for (Block *block : blocks)
    if (block && block->unreferenced() && !block->host.empty()) {
      destroyStorage(*block);
      forget(*block);
    }
  return {};
}

} // namespace ompjit::devices
