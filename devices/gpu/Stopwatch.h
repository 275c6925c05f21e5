// Times kernels on the GPU, without waiting for them.
#pragma once

#include "devices/gpu/Context.h"

namespace ompjit::devices::gpu {

/// Its callers have entered the context.
class Stopwatch {
public:
  Stopwatch(Context &context, Activity &activity) : context(context), activity(activity) {}
  ~Stopwatch();

  /// Puts an event in `stream` on each side of the kernel that `start` puts there. It waits only if
  /// the launch asks for its `seconds`, which needs the device's own stream.
  Status time(const Launch &launch, Handle stream, const std::function<Status()> &start);
  /// Waits for the timed kernels, and tells the listener.
  Status report();

private:
  struct Lap {
    std::string name;
    uint64_t tag;
    Handle begin, end;
  };

  Status reportLocked();
  Result<Handle> record(Handle stream);
  Result<Event::Clock::duration> interval(Handle from, Handle to);

  Context &context;
  Activity &activity;
  std::mutex mutex;
  std::vector<Lap> laps;
  std::vector<Handle> events; ///< The first `used` belong to `laps`.
  size_t used = 0;
};

} // namespace ompjit::devices::gpu
