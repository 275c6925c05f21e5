#include "tests/mock/core/Memory.h"

#include "tests/mock/core/Races.h"
#include "tests/mock/core/Settings.h"

#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace ompjit::mock {
namespace {

constexpr uint64_t gapBytes = 256, pageBytes = 4096;
/// Storage from this size on is mapped, so that what is never touched costs nothing.
constexpr uint64_t mappedBytes = 256 << 10;
constexpr uint64_t garbageFileBytes = 2 << 20;

uint64_t alignmentOf(uint64_t bytes) { return bytes < pageBytes ? gapBytes : pageBytes; }
uint64_t spanOf(uint64_t bytes) { return alignUp(bytes + gapBytes, alignmentOf(bytes)); }
uint64_t shadowBytes(uint64_t bytes) { return alignUp(bytes, 4) / 4 * sizeof(ShadowWord); }

int garbageFile() {
  static const int file = [] {
    int made = memfd_create("ompjit-mock", MFD_CLOEXEC);
    std::string garbage(garbageFileBytes, garbageByte);
    if (write(made, garbage.data(), garbage.size()) != ssize_t(garbage.size()))
      fail(outOfMemory, "cannot make the device's memory");
    return made;
  }();
  return file;
}

void *map(void *at, uint64_t bytes, int flags, int file) {
  void *data =
      mmap(at, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE | flags, file, 0);
  if (data == MAP_FAILED)
    fail(outOfMemory, "the host has no room for ", bytes, " bytes of the device's");
  return data;
}

void *takeStorage(uint64_t bytes, uint8_t fill) {
  uint64_t span = spanOf(bytes);
  if (bytes < mappedBytes)
    return std::memset(std::aligned_alloc(alignmentOf(bytes), span), fill, span);
  auto *data = static_cast<char *>(map(nullptr, span, MAP_ANONYMOUS, -1));
  for (uint64_t at = 0; fill && at < span; at += garbageFileBytes)
    map(data + at, std::min(garbageFileBytes, span - at), MAP_FIXED, garbageFile());
  return data;
}

void returnStorage(void *data, uint64_t bytes) {
  if (bytes < mappedBytes)
    std::free(data);
  else
    munmap(data, spanOf(bytes));
}

} // namespace

Memory &memory() {
  static Memory *instance = new Memory; // Exit handlers may still free.
  return *instance;
}

uint64_t Memory::allocate(uint64_t bytes, int device) {
  top = alignUp(top, alignmentOf(bytes));
  if (bytes >= heapEnd - top - pageBytes)
    fail(outOfMemory, "the device's addresses are used up");
  auto *data = static_cast<uint8_t *>(takeStorage(bytes, garbageByte));
  auto *shadow = settings.races ? takeStorage(shadowBytes(bytes), 0) : nullptr;
  uint64_t start = isInPlace || device == pinned ? uint64_t(data) : top;
  top += spanOf(bytes);
  allocations[start] = {start, bytes, data, static_cast<ShadowWord *>(shadow), device};
  return start;
}

void Memory::free(uint64_t start) {
  Allocation allocation = allocations.at(start);
  allocations.erase(start);
  returnStorage(allocation.data, allocation.bytes);
  if (allocation.shadow)
    returnStorage(allocation.shadow, shadowBytes(allocation.bytes));
}

const Memory::Allocation *Memory::find(uint64_t address, uint64_t size) const {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin())
    return nullptr;
  const Allocation &allocation = std::prev(after)->second;
  return allocation.holds(address, size) ? &allocation : nullptr;
}

uint8_t *Memory::bytesAt(uint64_t address, uint64_t size) const {
  const Allocation *allocation = find(address, size);
  if (!allocation)
    fail(illegalAddress, size, " bytes are out of bounds at ", describe(address));
  return allocation->at(address);
}

std::string Memory::describe(uint64_t address) const {
  auto after = allocations.upper_bound(address);
  if (after != allocations.begin())
    if (const Allocation &last = std::prev(after)->second;
        address - last.start < spanOf(last.bytes))
      return concat(hex(address), ", offset ", address - last.start, " of an allocation of ",
                    last.bytes, " bytes");
  return concat(hex(address), address >= heapStart && address < heapEnd
                                  ? ", which is in no live allocation"
                                  : ", which is not a device address");
}

} // namespace ompjit::mock
