// The bytes of a section, which need not be contiguous.
#pragma once

#include "devices/DataEnvironment.h"

#include <algorithm>
#include <vector>

namespace ompjit::devices {

/// Host addresses from `begin` up to `end`.
struct Range {
  uintptr_t begin = 0, end = 0;

  static Range of(const void *begin, uint64_t size) {
    return {uintptr_t(begin), uintptr_t(begin) + size};
  }
  static Range of(const MapEntry &entry) { return of(entry.begin, entry.size); }

  uint64_t size() const { return end - begin; }
  bool empty() const { return begin >= end; }
  char *data() const { return reinterpret_cast<char *>(begin); }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  Range operator&(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  /// The least range that contains both.
  Range operator|(Range other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Range &) const = default;
};

/// Runs of `run` bytes that lie `strides` apart, as in a `MapEntry`. It does not own the strides.
struct Shape {
  Range span;
  uint64_t run = 0;
  std::span<const Stride> strides;

  static Shape of(Range range) { return {range, range.size()}; }
  /// An entry of no size stands for the byte that it looks up. One whose dimensions are woven into
  /// each other, as only a memref's can be, stands for its whole span.
  static Shape of(const MapEntry &entry);

  /// The first run that ends after `address`; an empty range if there is none.
  Range runAfter(uintptr_t address) const;
  /// The first bytes from `address` on that both shapes have; an empty range if there are none.
  Range sharedAfter(const Shape &other, uintptr_t address) const;
  bool overlaps(const Shape &other) const { return !sharedAfter(other, 0).empty(); }
  /// Whether each of its bytes is in one of `others`.
  bool isWithin(std::span<const Shape> others) const;

  bool operator==(const Shape &other) const {
    return span == other.span && run == other.run && std::ranges::equal(strides, other.strides);
  }
};

} // namespace ompjit::devices
