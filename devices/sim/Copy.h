// What is known of each byte of one device copy, beside its original.
#pragma once

#include "devices/mapping/Shape.h"
#include "devices/sim/SimMemory.h"

#include <atomic>
#include <span>

namespace ompjit::devices::sim {

/// A write that one side has seen and the other has not.
struct Writer {
  SourceLocation location;
  std::string device;       ///< Whose kernel it was; empty for host code.
  bool wasUnmapped = false; ///< The copy that it went to has gone.
};

/// Has a mark for each byte. The values count too: a write of what the other side has anyway
/// leaves nothing stale.
class Copy {
public:
  using Mark = uint8_t;
  static constexpr Mark unknown = 0, same = 1;
  static constexpr Mark apart = 2; ///< Meant to differ, as an attached pointer is.
  /// The device lacks a write, or the host does. Each such mark stands for one `Writer`.
  static constexpr Mark firstStale = 4, firstAhead = 128;
  static bool isStale(Mark mark) { return mark >= firstStale && mark < firstAhead; }
  static bool isAhead(Mark mark) { return mark >= firstAhead; }

  /// `block` is null for a declare-target variable that is on no device yet.
  Copy(Range host, std::string name, std::string device, Block *block, char *address);

  std::span<Mark> marksOf(Range part) const {
    return {marks.get() + (part.begin - host.begin), part.size()};
  }
  /// The host addresses of those of a range's bytes on the device that lie in this copy.
  Range originalOf(const void *onDevice, uint64_t bytes) const {
    Range part = Range::of(onDevice, bytes) & Range::of(address, host.size());
    return part.empty() ? Range{}
                        : Range{part.begin - uintptr_t(address) + host.begin,
                                part.end - uintptr_t(address) + host.begin};
  }
  /// Whether the device has the host's value of a byte.
  bool agreesAt(uintptr_t original) const;

  /// The mark that stands for `writer`. If there are too many, its line is lost.
  Mark markFor(const Writer &writer, bool isAhead);
  const Writer &writerOf(Mark mark) const;

  /// After the host has written `part`.
  void noteHostWrite(Range part, Mark mark);
  /// The first mark of a kernel's write that the host lacks in `part`, and its address; else 0.
  std::pair<Mark, uintptr_t> findAhead(Range part) const;
  /// Gives the bytes that a kernel has written, and that it has not sent to the host, the mark of
  /// that write in `other`, which has just been filled from the host.
  void passAheadTo(Copy &other, Range part) const;
  /// Finds out from the values what unchecked code has written since it was given an address.
  void settleExposure();
  /// Lets go of the block. Gives false if no write of a kernel is lost with it.
  bool outliveBlock();

  bool isUnmapped() const { return !hostValues.empty(); }

  const Range host;
  const std::string name, device;
  Block *block;
  char *const address;

  /// False only if no byte has such a mark.
  std::atomic<bool> mayBeStale = false, mayBeAhead = false;
  bool reported[256] = {}; ///< By mark.

  uintptr_t exposedFrom =
      UINTPTR_MAX; ///< From here on, unchecked code may have written the host's.
  SourceLocation exposedAt;

  /// The marks of instructions that have written lately. The kernel's are for one launch.
  using Recent = std::vector<std::pair<const void *, Mark>>;
  Recent hostWriters, kernelWriters;
  uint64_t launch = 0;

private:
  bool isAheadAt(uintptr_t original) const;

  std::unique_ptr<Mark[], Block::Free> marks;
  std::vector<Writer> writers[2]; ///< Of the stale marks, and of the others.
  /// Once the block has gone: what the host had then. If that changes, something has written it.
  std::vector<char> hostValues;
};

/// Whether the process has memory at all of `range`. A program may free what is still mapped.
bool isReadable(Range range);

} // namespace ompjit::devices::sim
