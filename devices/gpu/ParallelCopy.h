#pragma once

#include <atomic>
#include <cstdint>
#include <pthread.h>
#include <vector>

namespace ompjit::devices::gpu {

/// `memcpy` on several threads, since one core moves a fraction of what a GPU's bus can. It serves
/// one transfer: its threads start with it and end with it. The caller copies too, and takes over
/// whatever a thread that gets no core has not begun.
class ParallelCopy {
public:
  /// `total` is the size of the whole transfer. One that is too small to repay them starts no
  /// threads, nor does a caller that may use only one core.
  explicit ParallelCopy(size_t total);
  ParallelCopy(const ParallelCopy &) = delete;
  ~ParallelCopy();

  void copy(char *to, const char *from, size_t bytes);

private:
  static constexpr int32_t dismissed = INT32_MIN;

  void copySlices();
  void help();

  std::vector<pthread_t> helpers;
  char *target = nullptr;
  const char *source = nullptr;
  size_t size = 0;
  std::atomic<int32_t> untaken = 0, unfinished = 0; ///< Slices of the current copy.
};

} // namespace ompjit::devices::gpu
