// Keeps released device memory for reuse, since the driver's calls are slow and wait for the GPU.
#pragma once

#include "devices/gpu/Context.h"

#include <unordered_map>

namespace ompjit::devices::gpu {

/// A block may be reused at once: its next user's work follows its last user's in the stream.
class MemoryPool {
public:
  explicit MemoryPool(Context &context) : context(context) {}
  /// Frees everything, released or not.
  ~MemoryPool();

  Result<void *> allocate(const Allocation &request);
  void release(void *address);
  /// Whether `address` lies in a block that is in use.
  bool holds(const void *address);

  /// For a call in which the driver takes memory for itself. If that runs out, it gets the idle
  /// blocks and a second try.
  template <typename Call>
  auto withRoom(const Call &call) {
    auto result = call();
    if (!result && result.error().kind == ErrorKind::OutOfMemory && reclaim())
      return call();
    return result;
  }

private:
  /// Gives all idle blocks back to the driver.
  void trim();
  /// The same for a caller without the lock. Gives whether there were any.
  bool reclaim();

  Context &context;
  std::mutex mutex;
  std::unordered_map<void *, size_t> inUse;
  std::unordered_map<size_t, std::vector<void *>> idle; ///< By size.
  uint64_t idleBytes = 0;
};

} // namespace ompjit::devices::gpu
