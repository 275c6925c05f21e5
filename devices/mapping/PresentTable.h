// The data environment of a device that has memory of its own.
#pragma once

#include "devices/mapping/BlockTable.h"

namespace ompjit::devices {

/// Keeps OpenMP's reference counts, on the device's raw memory. What is still mapped at the end
/// goes with the device's memory.
class PresentTable : public BlockTable {
public:
  explicit PresentTable(Device &device) : BlockTable(device) {}

  Status enter(std::span<MapEntry> entries) override;
  Status exit(std::span<const MapEntry> entries) override;

private:
  Result<void *> createStorage(Range range, const MapEntry &first) override;
  void destroyStorage(Block &block) override;
};

} // namespace ompjit::devices
