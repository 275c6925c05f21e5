// Copies between the host and a GPU, through a ring of pinned memory.
#pragma once

#include "devices/gpu/Context.h"

#include <array>

namespace ompjit::devices::gpu {

/// A copy to the device takes its source at once and need not wait for running kernels. In a large
/// copy, several of the host's threads fill or empty one chunk while the GPU moves another.
class Staging {
public:
  explicit Staging(Context &context) : context(context) {}
  ~Staging();

  Status copyIn(char *device, const char *host, size_t bytes);
  Status copyOut(char *host, const char *device, size_t bytes);

private:
  static constexpr size_t chunks = 4, chunkSize = 2 << 20;

  Status prepare();
  char *chunk(size_t index) const { return static_cast<char *>(memory) + index * chunkSize; }

  Context &context;
  std::mutex mutex;
  void *memory = nullptr;
  std::array<Handle, chunks> moved = {}; ///< Events: the GPU is done with the chunk.
  size_t current = 0, used = 0;          ///< Where the next copy to the device goes.
};

} // namespace ompjit::devices::gpu
