#pragma once

#include "devices/Device.h"
#include "support/Try.h"

namespace ompjit::devices {

/// The data environment of a device that works on the host's memory. All of that is present, at
/// its own address.
class HostData final : public DataEnvironment {
public:
  explicit HostData(const DeviceInfo &device) : device(device) {}

  Status enter(std::span<MapEntry> entries) override {
    for (MapEntry &entry : entries)
      entry.device = entry.begin;
    return {};
  }
  Status exit(std::span<const MapEntry>) override { return {}; }
  Status update(std::span<const MapEntry>) override { return {}; }
  void *find(const void *host) override { return const_cast<void *>(host); }
  Status associate(const void *, void *, size_t, const char *) override { return refusal(); }
  Status disassociate(const void *) override { return refusal(); }

private:
  Error refusal() const {
    return makeError(ErrorKind::Mapping, device.name,
                     " shares the host's memory, so it has no associations");
  }

  const DeviceInfo &device;
};

} // namespace ompjit::devices
