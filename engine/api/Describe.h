#pragma once

#include "devices/Device.h"
#include "ompjit/System.h"

namespace ompjit::engine {

DeviceDescription describe(const devices::DeviceInfo &info);

} // namespace ompjit::engine
