// `cpu`: OpenMP's initial device, where maps move nothing.
#pragma once

#include "devices/Device.h"

namespace ompjit::devices::cpu {

Result<std::vector<std::unique_ptr<Device>>> openDevices(const ObjectLoader &loader);

} // namespace ompjit::devices::cpu
