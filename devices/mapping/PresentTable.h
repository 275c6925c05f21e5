// The data environment of a device that has memory of its own.
#pragma once

#include "devices/mapping/BlockIndex.h"

#include <mutex>

namespace ompjit::devices {

/// Keeps OpenMP's reference counts and attachments, on the device's raw memory. What is still
/// mapped at the end goes with the device's memory.
class PresentTable final : public DataEnvironment {
public:
  explicit PresentTable(Device &device) : device(device) {}

  Status enter(std::span<MapEntry> entries) override;
  Status exit(std::span<const MapEntry> entries) override;
  Status update(std::span<const MapEntry> entries) override;
  void *find(const void *host) override;
  Status associate(const void *host, void *address, size_t bytes, const char *name) override;
  Status disassociate(const void *host) override;

private:
  struct Transfer {
    Block *block;
    Range range;
    const MapEntry *entry;
  };
  /// An attachment that the current construct changed, and what it was.
  struct Change {
    Block *block;
    uintptr_t pointer;
    std::optional<Attachment> before;
    const char *name;
  };

  Block *blockOf(const MapEntry &entry);
  Block *blockOfPointer(const MapEntry &entry);
  Status startConstruct(std::span<const MapEntry> entries, bool entering);
  Status createBlocks(std::span<const MapEntry> entries);
  Status populate(std::span<MapEntry> entries);
  void attach(const MapEntry &entry, bool targetIsNew);
  void detach(const MapEntry &entry);
  void plan(Event::Kind direction, const MapEntry &entry, Block &block);
  Status transfer(Event::Kind direction);
  void undoEnter(std::span<const MapEntry> entries);
  void remove(Block &block);

  Device &device;
  std::mutex mutex;
  BlockIndex index;

  // Of the current construct. They are members so that a launch allocates nothing.
  uint64_t construct = 0;
  std::vector<Block *> blocks; ///< For each entry.
  std::vector<const MapEntry *> missing;
  std::vector<Transfer> transfers;
  std::vector<Change> changes;
};

} // namespace ompjit::devices
