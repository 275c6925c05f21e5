// The driver's functions that allocate and copy.
#include "tests/mock/core/Gpu.h"

#include <cstring>

namespace ompjit::mock {

int Gpu::allocate(void **address, size_t bytes, Side side) {
  CHECK(checkContext());
  if (bytes == 0)
    return violate(invalidValue, "an empty allocation");
  DeviceState &device = devices[current];
  if (side == Side::Device && bytes > machine.memory - device.used)
    return outOfMemory;
  uint64_t start = memory().allocate(bytes, side == Side::Device ? current : Memory::pinned);
  *address = reinterpret_cast<void *>(start);
  device.used += side == Side::Device ? bytes : 0;
  return ok;
}

int Gpu::free(void *address, Side side) {
  const Memory::Allocation *allocation = memory().find(uint64_t(address), 1);
  if (!allocation || allocation->start != uint64_t(address) ||
      (side == Side::Host ? allocation->device != Memory::pinned : allocation->device < 0))
    return violate(invalidValue, "not the start of an allocation");
  if (side == Side::Device)
    devices[allocation->device].used -= allocation->bytes;
  memory().free(allocation->start);
  return checkContext();
}

/// Where the mock keeps these rows. Null if they are not where `place` says.
static uint8_t *storageOf(Place place, size_t bytes, size_t rows, int current) {
  auto address = uint64_t(place.address);
  const Memory::Allocation *allocation = memory().find(address, (rows - 1) * place.pitch + bytes);
  if (place.side == Side::Host) {
    bool isOnHost = allocation ? allocation->device == Memory::pinned : address < Memory::heapStart;
    return isOnHost ? reinterpret_cast<uint8_t *>(address) : nullptr;
  }
  int device = place.device < 0 ? current : place.device;
  return allocation && (allocation->device == device || allocation->device == Memory::ofModule)
             ? allocation->at(address)
             : nullptr;
}

int Gpu::copy(Place to, Place from, size_t bytes, size_t rows, void *handle) {
  CHECK(checkContext());
  Stream *stream = findStream(handle);
  if (!stream || stream->device != current)
    return violate(invalidHandle, "the stream belongs to another context");
  if (rows > 1 && std::min(to.pitch, from.pitch) < bytes)
    return violate(invalidValue, "a pitch is less than the width");
  if (!storageOf(to, bytes, rows, current) || !storageOf(from, bytes, rows, current))
    return violate(invalidValue, "a copy leaves its allocation");

  enqueue(*stream, [=, this] {
    uint8_t *target = storageOf(to, bytes, rows, stream->device);
    const uint8_t *source = storageOf(from, bytes, rows, stream->device);
    if (!target || !source) {
      violate(invalidValue, "memory was freed under a copy");
      return;
    }
    for (size_t row = 0; row < rows; ++row)
      std::memmove(target + row * to.pitch, source + row * from.pitch, bytes);
  });
  // Drivers are done with pageable memory on return, and libomptarget relies on it.
  for (Place place : {to, from})
    if (place.side == Side::Host && !memory().find(uint64_t(place.address), bytes))
      drain(*stream, stream->queued);
  return ok;
}

int Gpu::fill(void *address, unsigned char value, size_t bytes, void *handle) {
  std::vector<unsigned char> values(bytes, value);
  return copy({Side::Device, address}, {Side::Host, values.data()}, bytes, 1, handle);
}

} // namespace ompjit::mock
