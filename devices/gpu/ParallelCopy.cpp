#include "devices/gpu/ParallelCopy.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <sched.h>

namespace ompjit::devices::gpu {
namespace {

constexpr size_t sliceSize = 64 << 10;
/// Copying this takes a core several times as long as starting a thread.
constexpr size_t bytesPerThread = 4 << 20;
/// At about 10 GB/s each, enough for the 64 GB/s of PCIe 5.
constexpr size_t mostThreads = 8;
/// Longer than the bus takes for a chunk, so threads sleep only while it waits for a kernel.
constexpr std::chrono::microseconds patience(200);

size_t usableCores() {
  cpu_set_t cores;
  // The call fails on a machine with more cores than the set can hold.
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : mostThreads;
}

} // namespace

ParallelCopy::ParallelCopy(size_t total) {
  size_t threads = std::min(total / bytesPerThread, mostThreads);
  if (threads > 1)
    threads = std::min(threads, usableCores());
  auto *start = +[](void *self) -> void * {
    static_cast<ParallelCopy *>(self)->help();
    return nullptr;
  };
  for (pthread_t helper = {};
       helpers.size() + 1 < threads && pthread_create(&helper, nullptr, start, this) == 0;)
    helpers.push_back(helper);
}

ParallelCopy::~ParallelCopy() {
  if (helpers.empty())
    return;
  untaken = dismissed;
  untaken.notify_all();
  for (pthread_t helper : helpers)
    pthread_join(helper, nullptr);
}

void ParallelCopy::copy(char *to, const char *from, size_t bytes) {
  if (helpers.empty()) {
    std::memcpy(to, from, bytes);
    return;
  }
  target = to;
  source = from;
  size = bytes;
  auto slices = int32_t((bytes + sliceSize - 1) / sliceSize);
  unfinished = slices;
  untaken = slices;
  untaken.notify_all();
  copySlices();
  while (int32_t left = unfinished)
    unfinished.wait(left);
}

void ParallelCopy::copySlices() {
  for (int32_t left = untaken; left > 0;) {
    if (!untaken.compare_exchange_weak(left, left - 1))
      continue;
    // The copy cannot end, nor the next begin, while this slice is unfinished.
    size_t offset = (size - 1) / sliceSize * sliceSize - size_t(left - 1) * sliceSize;
    std::memcpy(target + offset, source + offset, std::min(sliceSize, size - offset));
    if (--unfinished == 0)
      unfinished.notify_one();
    left = untaken;
  }
}

void ParallelCopy::help() {
  while (untaken != dismissed) {
    copySlices();
    auto limit = std::chrono::steady_clock::now() + patience;
    while (untaken == 0 && std::chrono::steady_clock::now() < limit)
      sched_yield();
    untaken.wait(0);
  }
}

} // namespace ompjit::devices::gpu
