// Compiles a CPU's kernels before their first launch, on processors that would be idle.
#pragma once

#include "engine/offload/DeviceTable.h"

namespace ompjit::engine {

/// Programs tend to launch kernels in the order of the source, and neighbours tend to be alike.
/// Only a few are guessed at a time, so little is wasted on a library that is mostly unused.
struct Outlook {
  size_t first = 0;                ///< Among the program's sites.
  std::optional<bool> afterLittle; ///< Whether the kernel before them had little work, if any ran.
  std::function<bool(const Site &)> hasRun;
};

/// Starts on the variants that the next kernels are most likely to need. A GPU's depend on sizes
/// that only the launch knows, so they are not guessed.
void compileAhead(DeviceTable &devices, const Program &program, const Outlook &outlook);

} // namespace ompjit::engine
