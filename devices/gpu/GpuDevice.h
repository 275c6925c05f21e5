// The device behind both `cuda` and `hip`.
#pragma once

#include "devices/gpu/Driver.h"

namespace ompjit::devices::gpu {

/// Every GPU that the driver sees. If there is none, the error's kind is `Environment`.
Result<std::vector<std::unique_ptr<Device>>> openDevices(const std::shared_ptr<Driver> &driver);

} // namespace ompjit::devices::gpu
