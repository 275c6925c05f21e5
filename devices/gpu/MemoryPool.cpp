#include "devices/gpu/MemoryPool.h"

#include "devices/mapping/Rules.h"

#include <algorithm>
#include <bit>

namespace ompjit::devices::gpu {

/// Powers of two up to the drivers' page size, and whole pages after that.
static size_t sizeClass(size_t bytes) {
  constexpr size_t least = 256, page = 2 << 20;
  return bytes < page ? std::bit_ceil(std::max(bytes, least)) : (bytes + page - 1) / page * page;
}

MemoryPool::~MemoryPool() {
  for (auto [block, size] : inUse)
    idle[size].push_back(block);
  trim();
}

Result<void *> MemoryPool::allocate(const Allocation &request) {
  if (request.bytes > PTRDIFF_MAX)
    return outOfMemory(request, context.info);
  size_t size = sizeClass(request.bytes + request.skew);
  std::lock_guard lock(mutex);

  void *block = nullptr;
  if (auto found = idle.find(size); found != idle.end() && !found->second.empty()) {
    block = found->second.back();
    found->second.pop_back();
    idleBytes -= size;
  } else {
    OMPJIT_HOLD(context.enter());
    Code code = context.driver.allocate(&block, size);
    if (code == noMemory && idleBytes) {
      trim();
      code = context.driver.allocate(&block, size);
    }
    if (code == noMemory)
      return outOfMemory(request, context.info);
    OMPJIT_TRY(context.check(code, "allocate memory"));
  }
  inUse.emplace(block, size);
  return static_cast<char *>(block) + request.skew;
}

void MemoryPool::release(void *address) {
  std::lock_guard lock(mutex);
  auto found = inUse.find(Allocation::unskewed(address));
  if (found == inUse.end())
    return;
  idle[found->second].push_back(found->first);
  idleBytes += found->second;
  inUse.erase(found);
  // Libraries and other processes need room too.
  if (idleBytes > context.info.memory / 8)
    trim();
}

bool MemoryPool::holds(const void *address) {
  std::lock_guard lock(mutex);
  return std::ranges::any_of(inUse, [&](const auto &block) {
    return uintptr_t(address) - uintptr_t(block.first) < block.second;
  });
}

bool MemoryPool::reclaim() {
  std::lock_guard lock(mutex);
  bool any = idleBytes;
  if (any)
    trim();
  return any;
}

void MemoryPool::trim() {
  if (auto scope = context.enterToClean()) {
    (void)context.wait(); // The next operation reports a fault.
    for (auto &[size, blocks] : idle)
      for (void *block : blocks)
        context.driver.free(block);
  }
  idle.clear();
  idleBytes = 0;
}

} // namespace ompjit::devices::gpu
