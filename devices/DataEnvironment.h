// OpenMP's device data environment, on flat lists of address ranges.
#pragma once

#include "abi/MapFlags.h"
#include "ompjit/Error.h"

#include <cstdint>
#include <span>

namespace ompjit::devices {

/// One dimension of a section that is not contiguous.
struct Stride {
  int64_t count;
  int64_t bytes; ///< Positive: from one element or row to the next.

  bool operator==(const Stride &) const = default;
};

/// One range of a construct. Struct members, pointees and mappers are already spread into entries.
struct MapEntry {
  using enum mapping::Flag;

  char *begin = nullptr; ///< The lowest host address. Null maps nothing.
  uint64_t size = 0;     ///< Of the whole span. 0 maps nothing, but looks `begin` up.
  uint32_t flags = 0;
  const char *name = ""; ///< The variable's, for errors and reports.
  /// The host address of a pointer to attach to this range, if the pointer is itself present. Its
  /// device copy keeps its distance from `begin`.
  void **pointer = nullptr;
  /// If not empty, only these runs of `run` bytes are copied. Innermost dimension first.
  std::span<const Stride> strides;
  uint64_t run = 0;

  char *device = nullptr; ///< Set by `enter`: the device address of `begin`, or null if absent.
  /// Set by `enter` where only a part of the range is present: the start of that part's mapping. It
  /// is the one that `exit` releases, whatever else in the range has been mapped since.
  char *presentPart = nullptr;
  bool foreign = false; ///< Set by `enter`: the device memory is not of the plugin's allocating.
  const char *component = ""; ///< What follows `name`, for one that came along with its record.
};

/// Entries come in any order, and may contain or repeat one another. Each block's reference count
/// changes once a construct. Copies never disturb an attached pointer, on either side. A call that
/// fails leaves the environment as it was; its error names the variable and the device, and the
/// caller adds the location.
class DataEnvironment {
public:
  virtual ~DataEnvironment() = default;

  virtual Status enter(std::span<MapEntry> entries) = 0;
  virtual Status exit(std::span<const MapEntry> entries) = 0;
  virtual Status update(std::span<const MapEntry> entries) = 0;

  /// The device address of a host address, or null if it is not present.
  virtual void *find(const void *host) = 0;

  /// Makes a range present in device memory that the caller owns, whatever the reference counts.
  virtual Status associate(const void *host, void *device, size_t bytes, const char *name) = 0;
  virtual Status disassociate(const void *host) = 0;
};

} // namespace ompjit::devices
