// Why a GPU that the machine has cannot be used.
#pragma once

#include <filesystem>
#include <string>

namespace ompjit::devices::gpu {

/// Looks at the PCI bus, the device files and the environment for what keeps "cuda" or "hip" from
/// its GPUs. Empty if the machine has none, or nothing stands out. Paths start at `root`.
std::string diagnose(std::string_view plugin, const std::filesystem::path &root = "/");

} // namespace ompjit::devices::gpu
