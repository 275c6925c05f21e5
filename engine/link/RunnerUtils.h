// MLIR's runner utilities. Upstream's libraries of them would bring libLLVM.so into the process.
#pragma once

#include <string_view>

namespace ompjit::engine {

/// `printMemrefF32`, `printNewline`, `rtclock`, `memrefCopy` and the like; null for other names.
void *findRunnerUtility(std::string_view name);

} // namespace ompjit::engine
