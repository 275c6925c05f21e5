// What every data environment needs to know about map entries, and the errors that they share.
#pragma once

#include "devices/Device.h"
#include "support/Try.h"

namespace ompjit::devices {

/// Whether the entry stands for storage, and does not merely look an address up.
inline bool hasStorage(const MapEntry &entry) { return entry.begin && entry.size; }

inline bool holdsReference(const MapEntry &entry) {
  return hasStorage(entry) && !(entry.flags & MapEntry::IfPresent);
}

inline uint64_t bytesMoved(const MapEntry &entry) {
  uint64_t bytes = entry.strides.empty() ? entry.size : entry.run;
  for (const Stride &stride : entry.strides)
    bytes *= stride.count;
  return bytes;
}

/// The value that the device's copy of `entry.pointer` should have.
inline void *attachedValue(const MapEntry &entry) {
  if (!entry.device)
    return *entry.pointer;
  return reinterpret_cast<void *>(uintptr_t(entry.device) +
                                  (uintptr_t(*entry.pointer) - uintptr_t(entry.begin)));
}

/// Calls `visit` with the first address of each run, until it fails.
template <typename Visit>
Status forEachRun(char *first, std::span<const Stride> strides, const Visit &visit) {
  if (strides.empty())
    return visit(first);
  const Stride &outer = strides.back();
  for (int64_t i = 0; i < outer.count; ++i)
    OMPJIT_TRY(forEachRun(first + i * outer.bytes, strides.first(strides.size() - 1), visit));
  return {};
}

/// "'flux'", or a description where there is no name.
std::string inQuotes(std::string_view name);

Error notPresent(const MapEntry &entry, const DeviceInfo &device);
/// `entry` overlaps a mapping without lying inside it.
Error extendsMapping(const MapEntry &entry, const DeviceInfo &device);
Error outOfMemory(const Allocation &request, const DeviceInfo &device);
Error notAssociated(const DeviceInfo &device);

} // namespace ompjit::devices
