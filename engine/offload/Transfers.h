// A device's raw memory operations, counted in its activity.
#pragma once

#include "devices/Device.h"

#include <mutex>

namespace ompjit::engine {

Result<void *> allocateOn(devices::Device &device, const devices::Allocation &request);
void releaseOn(devices::Device &device, void *address);
Status copyTo(devices::Device &device, void *address, const void *host, size_t bytes,
              const char *name);

/// Words of device memory for the results of reductions, which launches borrow.
class ResultBuffers {
public:
  Result<void *> take(devices::Device &device);
  void giveBack(void *buffer);
  void release(devices::Device &device);

private:
  std::mutex mutex;
  std::vector<void *> spare;
};

} // namespace ompjit::engine
