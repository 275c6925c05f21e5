// A simulated device's memory: which addresses exist, and which bytes have been written.
#pragma once

#include "ompjit/Error.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>

namespace ompjit::devices::sim {

/// One allocation. It lies between two margins that belong to nothing else, so that an access
/// that misses it can still be traced to it.
///
/// Bytes that nothing wrote are poisoned only when they are read, so untouched memory is free.
class Block {
public:
  /// Begins `skew` bytes past a multiple of 256. Null if the host has no room.
  static std::unique_ptr<Block> create(uint64_t size, unsigned skew = 0);

  bool contains(const void *address, uint64_t bytes) const {
    uint64_t offset = offsetOf(address);
    return offset < size && bytes <= size - offset;
  }
  /// Whether `address` is in the block or in its margins.
  bool surrounds(const void *address) const {
    return offsetOf(address) + margin < size + 2 * margin;
  }
  uint64_t offsetOf(const void *address) const { return uintptr_t(address) - uintptr_t(begin); }

  /// Readies a range to be read. Gives whether any of it has been written.
  bool read(const void *address, uint64_t bytes) {
    if (whollyWritten)
      return true;
    const uint8_t *flags = written.get() + offsetOf(address);
    return !std::memchr(flags, 0, bytes) || poisonGaps(offsetOf(address), bytes);
  }
  void markWritten(const void *address, uint64_t bytes) {
    if (whollyWritten)
      return;
    if (bytes == size)
      whollyWritten = true;
    else
      std::memset(written.get() + offsetOf(address), 1, bytes);
  }
  void markUnwritten(const void *address, uint64_t bytes);
  /// Gives a range the state of the range that is about to be copied into it.
  void markCopied(const void *address, Block &source, const void *from, uint64_t bytes);

  char *begin = nullptr;
  uint64_t size = 0;
  std::string name; ///< The variable's, if one is known.
  bool freed = false;
  char *inArena = nullptr; ///< For a block of the device's heap: the room that it stands for.

private:
  friend class Memory;
  struct Free {
    void operator()(void *memory) const { std::free(memory); }
  };

  bool poisonGaps(uint64_t offset, uint64_t bytes);
  /// Makes `written` tell the truth, which it need not while `whollyWritten` is set.
  void spellOut();

  uint64_t margin = 0;
  bool whollyWritten = false;
  std::unique_ptr<char, Free> storage;
  std::unique_ptr<uint8_t, Free> written; ///< A flag for each byte.
};

class Memory {
public:
  explicit Memory(uint64_t capacity) : capacity(capacity) {}

  /// Null if the device has no room.
  Block *allocate(uint64_t bytes, unsigned skew);
  /// The block's addresses stay out of use for a while, so that a stale pointer is recognised.
  void release(const void *begin);

  /// A block that stands for room in the heap's arena, and so takes none of its own. Null if that
  /// room overlaps another such block's, or the host has none.
  Block *allocateInHeap(char *inArena, uint64_t bytes);
  void releaseHeap();

  /// The block, freed or not, that has `address` in it or in its margins.
  Block *findAround(const void *address) const;
  /// The live block that holds a whole range.
  Block *find(const void *address, uint64_t bytes) const;

  uint64_t available() const { return capacity - used; }

private:
  Block *adopt(std::unique_ptr<Block> block);

  uint64_t capacity, used = 0, quarantined = 0;
  std::map<const void *, std::unique_ptr<Block>> blocks; ///< By the start of their storage.
  std::map<const char *, Block *> heap; ///< The live ones, by their room in the arena.
  std::deque<Block *> quarantine;
};

} // namespace ompjit::devices::sim
