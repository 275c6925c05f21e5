// Runs a grid of CPU code on libomp's threads.
#pragma once

#include "abi/KernelAbi.h"
#include "devices/Device.h"

namespace ompjit::devices::cpu {

/// A host region may become a kernel, so a team can be as large as libomp makes one.
constexpr unsigned maxTeamThreads = 1 << 15;

/// Describes the host's processors, without starting libomp where its settings allow.
DeviceInfo describeHost();

/// Runs every team on up to `workers` threads (more if one team needs more), and returns when all
/// have ended. Teams shrink if libomp gives fewer threads than one needs.
Status runGrid(abi::HostEntry entry, const Launch &launch, unsigned workers);

} // namespace ompjit::devices::cpu
