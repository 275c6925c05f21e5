// The blocks of sections that are not contiguous, whose spans may overlap.
#pragma once

#include "devices/mapping/Block.h"

namespace ompjit::devices {

/// Sections that interleave, such as the rows of a matrix, are present and counted each by itself.
/// They share one allocation with the host's layout, so that a kernel can reach all of them through
/// their parent, and so that many rows take no more memory than one.
class SectionIndex {
public:
  explicit SectionIndex(Device &device) : device(device) {}

  bool empty() const { return byBegin.empty(); }

  /// The blocks that have a byte of `shape`, lowest first. They share no byte with one another.
  std::vector<Block *> overlapping(const Shape &shape);
  /// The first of those, or null.
  Block *find(const Shape &shape);
  /// Whether `range` lies within the span of some block.
  bool surrounds(Range range);

  /// Memory in which all of these fit: that of a neighbour, or else a new allocation.
  Result<std::shared_ptr<SharedMemory>> findMemory(std::span<const MapEntry *const> entries);
  /// Makes one block of entries that share no byte with any other block.
  Block &insert(std::span<const MapEntry *const> entries, std::shared_ptr<SharedMemory> memory);
  /// Releases the block's memory too, if no other block lies in it.
  void erase(Block &block);
  void clear();

private:
  /// Those blocks whose spans may overlap `range`.
  auto near(Range range);

  Device &device;
  std::map<uintptr_t, Block> byBegin;
  uint64_t longestSpan = 0;
};

} // namespace ompjit::devices
