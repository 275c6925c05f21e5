#include "engine/offload/Transfers.h"

#include "support/Try.h"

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

Result<void *> ResultBuffers::take(devices::Device &device) {
  std::lock_guard lock(mutex);
  if (spare.empty()) {
    uint64_t zero = 0;
    OMPJIT_ASSIGN(buffer, device.allocate({sizeof zero, "a reduction's result"}));
    spare.push_back(buffer);
    OMPJIT_TRY(device.copyIn(buffer, &zero, sizeof zero));
  }
  void *buffer = spare.back();
  spare.pop_back();
  return buffer;
}

void ResultBuffers::giveBack(void *buffer) {
  std::lock_guard lock(mutex);
  spare.push_back(buffer);
}

void ResultBuffers::release(devices::Device &device) {
  for (void *buffer : std::exchange(spare, {}))
    device.release(buffer);
}

} // namespace ompjit::engine
