// Finding and opening devices.
#pragma once

#include "devices/Device.h"

namespace ompjit::devices {

/// What one plugin sees on this machine.
struct PluginReport {
  std::string plugin;
  std::vector<DeviceInfo> devices;
  std::string problem; ///< Why it has no device, or why a device that is present cannot be used.
};

std::vector<PluginReport> findDevices();

/// The devices of one plugin, in the order of OpenMP's device numbers. None starts its driver's
/// context before it is used.
struct DeviceSet {
  std::vector<std::unique_ptr<Device>> devices;
  /// The N of "cuda:N". Without one, the process's MPI rank on this machine, modulo the count.
  unsigned chosen = 0;
  std::string warning; ///< For the user, if a GPU that does not work was passed over.
};

/// Opens "auto", "cpu", "sim[:N]", "cuda[:N]", "hip[:N]" or "omptarget[:N]".
Result<DeviceSet> openDevices(std::string_view name, const ObjectLoader &loader);

} // namespace ompjit::devices
