#include "devices/sim/Stacks.h"

#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

namespace ompjit::devices::sim {
namespace {

/// Tops are staggered over this many bytes, or they would all compete for the same cache sets.
constexpr uint64_t stagger = 64 << 10;

uint64_t guardSize() { return sysconf(_SC_PAGESIZE); }
uint64_t mappingSize() { return guardSize() + StackPool::size + stagger; }

} // namespace

StackPool::~StackPool() {
  for (char *mapping : mappings)
    munmap(mapping, mappingSize());
}

char *StackPool::take() {
  if (!idle.empty()) {
    char *top = idle.back();
    idle.pop_back();
    return top;
  }
  void *mapping = mmap(nullptr, mappingSize(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED)
    return nullptr;
  if (mprotect(mapping, guardSize(), PROT_NONE) != 0) {
    munmap(mapping, mappingSize());
    return nullptr;
  }
  mappings.push_back(static_cast<char *>(mapping));
  return mappings.back() + mappingSize() - mappings.size() * 4160 % stagger;
}

bool StackPool::contains(const void *address) const {
  uint64_t size = mappingSize();
  return std::ranges::any_of(
      mappings, [&](char *mapping) { return uintptr_t(address) - uintptr_t(mapping) < size; });
}

} // namespace ompjit::devices::sim
