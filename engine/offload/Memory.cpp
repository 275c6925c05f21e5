#include "engine/offload/Memory.h"

#include "ompjit/detail/Try.h"

namespace ompjit::engine {

using devices::Event;

Result<void *> allocateOn(devices::Device &device, const devices::Allocation &request) {
  OMPJIT_ASSIGN(address, device.allocate(request));
  if (device.info().ownsMemory)
    device.activity.note({Event::Allocate, request.name, request.bytes, nullptr, address});
  return address;
}

void releaseOn(devices::Device &device, void *address) {
  if (device.info().ownsMemory)
    device.activity.note({.kind = Event::Release, .device = address});
  device.release(address);
}

Status copyTo(devices::Device &device, void *address, const void *host, size_t bytes,
              const char *name) {
  std::optional<devices::Activity::Scope> scope;
  if (device.info().ownsMemory)
    scope.emplace(device.activity, Event{Event::CopyIn, name, bytes, host, address});
  return device.copyIn(address, host, bytes);
}

Status fillOn(devices::Device &device, void *address, char value, size_t bytes, const char *name) {
  std::vector<char> piece(std::min<size_t>(bytes, 4 << 20), value);
  for (size_t done = 0; done < bytes; done += piece.size())
    OMPJIT_TRY(copyTo(device, static_cast<char *>(address) + done, piece.data(),
                      std::min(piece.size(), bytes - done), name));
  return {};
}

Result<void *> Cells::take(devices::Device &device) {
  std::lock_guard lock(mutex);
  if (spare.empty()) {
    uint64_t zero = 0;
    OMPJIT_ASSIGN(cell, device.allocate({sizeof zero, "a reduction's result"}));
    spare.push_back(cell);
    OMPJIT_TRY(device.copyIn(cell, &zero, sizeof zero));
  }
  void *cell = spare.back();
  spare.pop_back();
  return cell;
}

void Cells::giveBack(void *cell) {
  std::lock_guard lock(mutex);
  spare.push_back(cell);
}

void Cells::release(devices::Device &device) {
  for (void *cell : std::exchange(spare, {}))
    device.release(cell);
}

} // namespace ompjit::engine
