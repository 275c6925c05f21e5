// What libomp's control variables say of a parallel region that the calling thread would open.
#pragma once

#include <string_view>

namespace ompjit::engine {

struct HostThreads {
  unsigned wanted; ///< Without a `num_threads` clause: `nthreads-var`.
  unsigned limit;  ///< With any clause: `thread-limit-var`, or 1 beyond the active levels.
  /// The user has set `wanted`, or the program has asked for it. Otherwise it is only libomp's
  /// choice, on which nothing can rely.
  bool isKnown;
};

/// `usual` is what libomp wants if nobody tells it otherwise. This starts libomp.
HostThreads askHostThreads(unsigned usual);
/// What that is likely to give the program's main thread. Any thread may call it.
HostThreads guessHostThreads(unsigned usual);

/// The replacement for a routine through which host code sets or learns the number of threads,
/// which notes that it has; null for any other name.
void *findThreadRoutine(std::string_view name);

} // namespace ompjit::engine
