// A simulated device's memory: which addresses exist, and which bytes have been written.
#pragma once

#include "ompjit/Error.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <span>

namespace ompjit::devices::sim {

class Copy;

/// Where values that nothing wrote were first read, before they were copied elsewhere.
struct UnwrittenSource {
  std::string variable; ///< As a report words it.
  SourceLocation copiedAt;
  bool isMapped = false;
};

/// One allocation. It lies between two margins that belong to nothing else, so that an access
/// that misses it can still be traced to it.
///
/// Bytes that nothing wrote are poisoned only when they are read, so untouched memory is free.
class Block {
public:
  struct Free {
    void operator()(void *memory) const { std::free(memory); }
  };
  /// A byte's state: one of these two, or else the number of its `UnwrittenSource`.
  using State = uint8_t;
  static constexpr State untouched = 0, written = UINT8_MAX;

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

  /// Whether all of a range has been written.
  bool isWritten(const void *address, uint64_t bytes) const {
    return whollyWritten || std::ranges::all_of(statesOf(address, bytes),
                                                [](State state) { return state == written; });
  }
  /// Readies a range to be read. Gives whether any of it has been written.
  bool read(const void *address, uint64_t bytes) {
    return isWritten(address, bytes) || poisonGaps(offsetOf(address), bytes);
  }
  State stateAt(const void *address) const {
    return whollyWritten ? written : states.get()[offsetOf(address)];
  }
  void markWritten(const void *address, uint64_t bytes) {
    if (whollyWritten)
      return;
    if (bytes == size)
      whollyWritten = true;
    else
      std::ranges::fill(statesOf(address, bytes), written);
  }
  void markUnwritten(const void *address, uint64_t bytes, State source = untouched);
  /// Gives a range the state of the range that is about to be copied into it. What is untouched
  /// there gets `blame`.
  void markCopied(const void *address, Block &source, const void *from, uint64_t bytes,
                  State blame);

  char *begin = nullptr;
  uint64_t size = 0;
  std::string name; ///< The variable's, if one is known.
  bool freed = false;
  bool isMapped = false;      ///< It was made for a variable of the host's.
  char *inArena = nullptr;    ///< For a block of the device's heap: the room that it stands for.
  std::vector<Copy *> copies; ///< The parts of it that have an original on the host.

private:
  friend class Memory;

  std::span<State> statesOf(const void *address, uint64_t bytes) const {
    return {states.get() + offsetOf(address), bytes};
  }
  bool poisonGaps(uint64_t offset, uint64_t bytes);
  /// Makes `states` tell the truth, which it need not while `whollyWritten` is set.
  void spellOut();

  uint64_t margin = 0;
  bool whollyWritten = false;
  std::unique_ptr<char, Free> storage;
  std::unique_ptr<State, Free> states;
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

  /// The state for copies of unwritten bytes from `source`; `untouched` if there are too many.
  Block::State blame(const UnwrittenSource &source);
  /// Null unless `state` came from `blame`.
  const UnwrittenSource *sourceOf(Block::State state) const {
    return state != Block::untouched && state != Block::written ? &sources[state - 1] : nullptr;
  }

  uint64_t available() const { return capacity - used; }

private:
  Block *adopt(std::unique_ptr<Block> block);

  uint64_t capacity, used = 0, quarantined = 0;
  std::map<const void *, std::unique_ptr<Block>> blocks; ///< By the start of their storage.
  std::map<const char *, Block *> heap; ///< The live ones, by their room in the arena.
  std::deque<Block *> quarantine;
  std::vector<UnwrittenSource> sources;
};

} // namespace ompjit::devices::sim
