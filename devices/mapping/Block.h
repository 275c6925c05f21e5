// One range of host memory and its counterpart on a device.
#pragma once

#include "devices/Device.h"
#include "devices/mapping/Shape.h"

#include <map>

namespace ompjit::devices {

/// An allocation that the blocks of sections share.
struct SharedMemory {
  Range host;
  char *device;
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
  Count containers; ///< How many of the references are there only for a component's sake.
  uint64_t createdIn = 0;
  uint64_t namedIn = 0;    ///< The last construct that mapped it for its own sake.
  bool named = false;      ///< The one that created it did so.
  bool associated = false; ///< The caller owns the memory, and the counts do not matter.
  bool borrowed = false;   ///< Part of a mapping that another runtime made.
  bool foreign = false;    ///< Associated with memory that the plugin did not allocate.
  bool implied = false;    ///< `enter data` of its record made it, and nothing has used it since.

  // For a block of the `SectionIndex`, of whose span only some bytes are present:
  std::shared_ptr<SharedMemory> memory;
  std::vector<Shape> shapes;
  std::vector<std::vector<Stride>> strides; ///< Those of `shapes`.

  std::map<uintptr_t, Attachment> attachments; ///< By the pointer's host address.
  /// The host bytes of descriptors, as they were last copied to the device.
  std::map<uintptr_t, std::string> descriptors;

  Count &countFor(const MapEntry &entry) { return entry.flags & MapEntry::Hold ? held : dynamic; }
  bool isDeletedBy(const MapEntry &entry) const {
    return entry.flags & MapEntry::Delete && !(named && entry.flags & MapEntry::Container);
  }
  bool unreferenced() const { return !associated && !dynamic.value && !held.value; }
  /// `address` may lie outside the block.
  char *translate(uintptr_t address) const {
    return reinterpret_cast<char *>(uintptr_t(device) + (address - host.begin));
  }

  bool isSection() const { return !shapes.empty(); }
  bool overlaps(const Shape &shape) const;
  /// Whether every byte of the entry is in the block.
  bool covers(const MapEntry &entry) const {
    return host.contains(Range::of(entry)) && (!isSection() || Shape::of(entry).isWithin(shapes));
  }

  /// Whether the device is known to hold the bytes that the host has for this descriptor.
  bool holdsDescriptor(Range descriptor) const;
  void forgetDescriptors(Range range);

  /// Copies a part of the block, and leaves each side's attached pointers as they should be.
  Status copy(Device &owner, Event::Kind direction, Range range);
  /// The same for those runs of a strided section that lie in the block.
  Status copyRuns(Device &owner, Event::Kind direction, const MapEntry &section);
  /// The same for those bytes of an entry that a block of sections has.
  Status copyOverlap(Device &owner, Event::Kind direction, const MapEntry &entry);
};

} // namespace ompjit::devices
