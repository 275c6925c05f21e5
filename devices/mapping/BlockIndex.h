// Finds blocks by host address.
#pragma once

#include "devices/mapping/Block.h"

#include <array>
#include <deque>

namespace ompjit::devices {

/// An ordered tree behind a cache of recent answers, so that a loop of launches costs the same
/// however many other blocks there are.
class BlockIndex {
public:
  /// The lowest block that overlaps `range`, or null.
  Block *find(Range range) {
    Recent &recent = recents[range.begin * 0x9e3779b97f4a7c15 >> (64 - cacheBits)];
    if (recent.block && recent.block->host.contains({range.begin, range.begin + 1}))
      return recent.block;
    if (recent.insertions == insertions && recent.gap.contains(range))
      return nullptr;
    return search(range, recent);
  }

  /// `range` must overlap no block.
  Block &insert(Range range);
  void erase(Block &block);
  /// Null if there are none.
  Block *lowest() const { return byEnd.empty() ? nullptr : byEnd.begin()->second; }

private:
  struct Recent {
    Block *block = nullptr; ///< May have been erased or reused since, which its range then shows.
    Range gap;              ///< Held no block after this many insertions:
    uint64_t insertions = 0;
  };
  static constexpr unsigned cacheBits = 10;

  Block *search(Range range, Recent &recent);

  std::map<uintptr_t, Block *> byEnd;
  std::deque<Block> storage;
  std::vector<Block *> unused;
  uint64_t insertions = 0;
  std::array<Recent, 1 << cacheBits> recents;
};

} // namespace ompjit::devices
