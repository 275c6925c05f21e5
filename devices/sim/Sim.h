// `sim`: runs GPU-lowered kernels on fibers, in memory of its own, and checks every access.
#pragma once

#include "devices/Plugins.h"

namespace ompjit::devices::sim {

class StaleCopies;

/// The simulated devices, as the `OMPJIT_SIM_*` variables describe them. They cost nothing until
/// they are used, and `loader` may be empty if nothing is to be loaded.
Result<std::vector<std::unique_ptr<Device>>> openDevices(const ObjectLoader &loader);

/// What wants to hear of the host's accesses, for a device and its siblings. Null unless it is
/// `sim`, and looks for stale copies.
StaleCopies *staleCopiesOf(Device &device);

} // namespace ompjit::devices::sim
