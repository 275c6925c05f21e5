#include "devices/gpu/Staging.h"

#include "devices/gpu/ParallelCopy.h"

namespace ompjit::devices::gpu {

Staging::~Staging() {
  auto scope = context.enterToClean();
  if (!scope)
    return;
  (void)context.wait();
  for (Handle event : moved)
    if (event)
      context.driver.eventDestroy(event);
  if (memory)
    context.driver.freePinned(memory);
}

Status Staging::prepare() {
  if (memory)
    return {};
  for (Handle &event : moved)
    if (!event)
      OMPJIT_TRY(
          context.check(context.driver.eventCreate(&event, eventWithoutTiming), "make an event"));
  void *pinned = nullptr;
  OMPJIT_TRY(context.check(context.driver.allocatePinned(&pinned, chunks * chunkSize, 0),
                           "pin host memory for copies"));
  memory = pinned;
  return {};
}

Status Staging::copyIn(char *device, const char *host, size_t bytes) {
  auto check = [&](Code code) { return context.check(code, "take a copy from the host"); };
  const Driver &driver = context.driver;
  std::lock_guard lock(mutex);
  OMPJIT_HOLD(context.enter());
  OMPJIT_TRY(prepare());

  ParallelCopy threads(bytes);
  for (size_t done = 0; done < bytes;) {
    size_t part = std::min(bytes - done, chunkSize);
    if (used + part > chunkSize) {
      size_t next = (current + 1) % chunks;
      OMPJIT_TRY(check(driver.eventRecord(moved[current], context.stream)));
      OMPJIT_TRY(check(driver.eventWait(moved[next]))); // At once, if it was never recorded.
      current = next;
      used = 0;
    }
    char *staged = chunk(current) + used;
    threads.copy(staged, host + done, part);
    OMPJIT_TRY(check(driver.copyIn(device + done, staged, part, context.stream)));
    context.submit();
    used += (part + 63) / 64 * 64;
    done += part;
  }
  return {};
}

Status Staging::copyOut(char *host, const char *device, size_t bytes) {
  auto check = [&](Code code) { return context.check(code, "copy to the host"); };
  const Driver &driver = context.driver;
  std::lock_guard lock(mutex);
  OMPJIT_HOLD(context.enter());
  OMPJIT_TRY(prepare());

  // The stream reaches these copies only after it has read what earlier ones left in the ring.
  size_t parts = (bytes + chunkSize - 1) / chunkSize, requested = 0;
  auto sizeOf = [&](size_t part) { return std::min(bytes - part * chunkSize, chunkSize); };
  auto deliver = [&]() -> Status {
    ParallelCopy threads(bytes);
    for (size_t part = 0; part < parts; ++part) {
      for (; requested < std::min(parts, part + chunks); ++requested) {
        OMPJIT_TRY(check(driver.copyOut(chunk(requested % chunks), device + requested * chunkSize,
                                        sizeOf(requested), context.stream)));
        context.submit();
        if (requested + 1 < parts)
          OMPJIT_TRY(check(driver.eventRecord(moved[requested % chunks], context.stream)));
      }
      OMPJIT_TRY(part + 1 < parts ? check(driver.eventWait(moved[part % chunks])) : context.wait());
      threads.copy(host + part * chunkSize, chunk(part % chunks), sizeOf(part));
    }
    return {};
  };
  Status status = deliver();
  if (!status)
    (void)context.wait(); // Nothing may land in the ring later.
  if (parts)
    used = 0;
  return status;
}

} // namespace ompjit::devices::gpu
