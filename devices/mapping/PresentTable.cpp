#include "devices/mapping/PresentTable.h"

#include "devices/mapping/Rules.h"

namespace ompjit::devices {

Result<void *> PresentTable::createStorage(Range range, const MapEntry &first) {
  // The skew keeps the members of a partly mapped record as aligned as they are on the host.
  return device.allocate({range.size(), first.name, unsigned(range.begin % Allocation::alignment),
                          range.data(), first.component});
}

void PresentTable::destroyStorage(Block &block) { device.release(block.device); }

Status PresentTable::enter(std::span<MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(place(entries));
  addReferences(entries);
  return {};
}

Status PresentTable::exit(std::span<const MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(startExit(entries));
  return dropReferences(entries);
}

} // namespace ompjit::devices
