// The layout of the cache in which a CPU's thread gathers its atomic additions. The kernel's own
// code adds to a line that is there; lowering/cpu/prepare/Atomics.h shows how.
#pragma once

#include <cstdint>

namespace ompjit::device {

struct AtomicCache {
  static constexpr unsigned lineBits = 6, slotBits = 11;
  static constexpr uint64_t lineBytes = 1 << lineBits, slots = 1 << slotBits;
  /// A line's slot is its number plus this for each time that the slots have wrapped round, so that
  /// the planes of a grid do not compete when they lie a power of two apart.
  static constexpr uint64_t skew = 329;
  struct alignas(lineBytes) Line {
    unsigned char bytes[lineBytes];
  };

  uint64_t lines[slots]; ///< The number of the line of memory in each slot, or 0.
  uint64_t usedCount;
  /// Where few additions meet, the cache costs more than it saves. So it rests: until the thread
  /// has made this many, those that miss go straight to memory.
  uint64_t restsUntil;
  /// Since the thread had made `reviewedAt` additions.
  uint64_t reviewedAt, evictions, writes;
  bool keepsOrder;
  // The fields so far start as zero, but for the last.
  uint16_t used[slots];
  Line sums[slots];
  // These are there only if the cache keeps the order.
  Line latest[slots]; ///< What memory would hold, had only this thread added to it.
  Line first[slots];  ///< What it held when the line came in.
};

} // namespace ompjit::device
