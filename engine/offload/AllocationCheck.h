#pragma once

#include "devices/Device.h"

namespace ompjit::engine {

/// Finds a kernel that allocates, deallocates or reshapes an allocatable that its construct maps.
/// OpenMP forbids that, and the host would never learn of it. This costs copies, so only `sim`
/// asks.
class AllocationCheck {
public:
  /// Takes note of the device's descriptors, before the kernel.
  AllocationCheck(devices::Device &device, std::span<const devices::MapEntry> entries);

  /// After the kernel. If it fails, the device has its old descriptors again.
  Status verify();

private:
  struct Descriptor {
    const char *name;
    char *address;
    std::vector<uint64_t> words;
  };

  devices::Device &device;
  std::vector<Descriptor> descriptors;
};

} // namespace ompjit::engine
