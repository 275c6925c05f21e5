// The rules of mapping, apart from who keeps the memory and the reference counts.
#pragma once

#include "devices/mapping/BlockIndex.h"
#include "devices/mapping/SectionIndex.h"

#include <mutex>
#include <utility>

namespace ompjit::devices {

/// Knows which ranges are present, copies them and attaches their pointers.
class BlockTable : public DataEnvironment {
public:
  Status update(std::span<const MapEntry> entries) override;
  void *find(const void *host) override;
  Status associate(const void *host, void *address, size_t bytes, const char *name) override;
  Status disassociate(const void *host) override;

  /// Whether any byte of `entry` is present.
  bool holdsPartOf(const MapEntry &entry);

protected:
  struct Transfer {
    Block *block;
    Range range;
    const MapEntry *entry;
    bool partial = false; ///< The block is of sections, and lacks some bytes of the entry.

    bool isContiguous() const { return !partial && entry->strides.empty(); }
  };

  explicit BlockTable(Device &device) : device(device), sections(device) {}

  /// Memory for a new block, which starts with one reference of `first`'s kind.
  virtual Result<void *> createStorage(Range range, const MapEntry &first) = 0;
  virtual void destroyStorage(Block &block) = 0;
  /// Catches up with what others have done to these ranges.
  virtual void reconcile(std::span<const MapEntry> /*entries*/) {}
  /// Tells others of an association, or of its end if `address` is null.
  virtual Status share(Range /*range*/, void * /*address*/) { return {}; }
  virtual Status copy(Event::Kind direction, const Transfer &planned);

  // These need `mutex`.
  Status startConstruct(std::span<const MapEntry> entries, bool entering);
  /// All of `enter` but for the references to blocks that were there already.
  Status place(std::span<MapEntry> entries);
  /// The first step of `exit`. It leaves no block for an entry that has no reference to end.
  Status startExit(std::span<const MapEntry> entries);
  /// True once in each construct.
  bool firstChange(Block::Count &count) {
    return std::exchange(count.changedIn, construct) != construct;
  }
  /// Counts a reference to each block that is not null in `blocks`.
  void addReferences(std::span<const MapEntry> entries);
  /// Takes one from each, and copies back and removes the blocks that have none left.
  Status dropReferences(std::span<const MapEntry> entries);
  void plan(Event::Kind direction, const MapEntry &entry, Block &block);
  Status transfer(Event::Kind direction);
  /// For an entry whose block is about to go.
  void detach(const MapEntry &entry);
  /// For a block whose storage has gone.
  void forget(Block &block);

  Device &device;
  std::mutex mutex;
  BlockIndex index; ///< The contiguous blocks.
  SectionIndex sections;

  // Of the current construct. They are members so that a launch allocates nothing.
  std::vector<Block *> blocks; ///< For each entry.
  std::vector<Transfer> transfers;

private:
  /// An attachment that the current construct changed, and what it was.
  struct Change {
    Block *block;
    uintptr_t pointer;
    std::optional<Attachment> before;
    const char *name;
  };

  Block *blockOf(const MapEntry &entry);
  /// Calls `visit` with each contiguous block that has a byte of `shape`, until it gives true.
  template <typename Visit>
  Block *findContiguous(const Shape &shape, const Visit &visit);
  Block *blockOfPointer(const MapEntry &entry);
  Status createBlocks(std::span<const MapEntry> entries);
  Status createSections(std::span<const MapEntry *const> group);
  void startBlock(Block &block, const MapEntry &first);
  void countContainers(std::span<const MapEntry> entries);
  void remove(Block &block);
  Status populate(std::span<MapEntry> entries);
  void attach(const MapEntry &entry, bool targetIsNew);
  void undoPlace(std::span<const MapEntry> entries);

  uint64_t construct = 0;
  std::vector<const MapEntry *> missing;
  std::vector<Change> changes;
};

} // namespace ompjit::devices
