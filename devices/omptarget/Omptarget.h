// `omptarget`: maps and launches through LLVM's libomptarget and its plugins.
#pragma once

#include "devices/Device.h"

namespace ompjit::devices::omptarget {

/// libomptarget's first devices, under its own numbers, as far as they are alike. It needs every
/// image on every device that is used, so one process cannot mix architectures.
Result<std::vector<std::unique_ptr<Device>>> openDevices(const ObjectLoader &loader);

} // namespace ompjit::devices::omptarget
