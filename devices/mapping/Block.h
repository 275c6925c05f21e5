// One range of host memory and its counterpart on a device.
#pragma once

#include "devices/Device.h"

#include <algorithm>
#include <map>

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
};

/// A pointer in a block whose two copies have different values.
struct Attachment {
  void *value = nullptr; ///< The device's.
  bool pending = false;  ///< The device does not have `value` yet.
  bool detached = false; ///< Its target has gone. Copies to the device bring the host's value.
};

struct Block {
  Range host;
  char *device = nullptr;
  std::string name;

  /// A reference count that changes once a construct.
  struct Count {
    uint64_t value = 0;
    uint64_t changedIn = 0; ///< The construct's serial number.
    uint64_t before = 0;    ///< The value before that construct.
  };
  Count dynamic, held;
  uint64_t createdIn = 0;
  bool associated = false; ///< The caller owns the memory, and the counts do not matter.
  bool borrowed = false;   ///< Part of a mapping that another runtime made.

  std::map<uintptr_t, Attachment> attachments; ///< By the pointer's host address.
  /// The host bytes of descriptors, as they were last copied to the device.
  std::map<uintptr_t, std::string> descriptors;

  Count &countFor(const MapEntry &entry) { return entry.flags & MapEntry::Hold ? held : dynamic; }
  bool unreferenced() const { return !associated && !dynamic.value && !held.value; }
  /// `address` may lie outside the block.
  char *translate(uintptr_t address) const {
    return reinterpret_cast<char *>(uintptr_t(device) + (address - host.begin));
  }

  /// Whether the device is known to hold the bytes that the host has for this descriptor.
  bool holdsDescriptor(Range descriptor) const;
  void forgetDescriptors(Range range);

  /// Copies a part of the block, and leaves each side's attached pointers as they should be.
  Status copy(Device &owner, Event::Kind direction, Range range);
  /// The same for those runs of a strided section that lie in the block.
  Status copyRuns(Device &owner, Event::Kind direction, const MapEntry &section);
};

} // namespace ompjit::devices
