// The other end of the calls that SimAbi.h lists.
#pragma once

#include "devices/Device.h"

namespace ompjit::devices::sim {

/// The hooks, for linking an image. They may be called only from a thread of a running `Grid`.
std::span<const Symbol> checkerSymbols();

} // namespace ompjit::devices::sim
