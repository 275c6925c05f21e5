// The driver's functions on streams and events.
#include "tests/mock/core/Gpu.h"

#include <chrono>

namespace ompjit::mock {

int Gpu::createStream(void **stream, unsigned flags) {
  CHECK(checkContext());
  create<Stream>(stream).blocking = !(flags & 1);
  return ok;
}

int Gpu::createEvent(void **event, unsigned flags) {
  CHECK(checkContext());
  create<Event>(event).timed = !(flags & 2);
  return ok;
}

Stream *Gpu::findStream(void *handle) {
  if (handle)
    return find<Stream>(handle);
  std::shared_ptr<Stream> &stream = defaultStreams[current];
  if (!stream)
    (stream = std::make_shared<Stream>())->device = current;
  return stream.get();
}

void Gpu::enqueue(Stream &stream, std::function<void()> work) {
  auto follow = [&](Stream &other) {
    if (other.done < other.queued)
      work = [this, other = other.shared_from_this(), position = other.queued, work] {
        drain(*other, position);
        work();
      };
  };
  if (auto found = defaultStreams.find(stream.device); found != defaultStreams.end()) {
    if (stream.blocking)
      follow(*found->second);
    else if (&stream == found->second.get())
      for (auto &[handle, resource] : resources)
        if (auto *other = dynamic_cast<Stream *>(resource.get());
            other && other->blocking && other->device == stream.device)
          follow(*other);
  }
  stream.work.push_back(std::move(work));
  ++stream.queued;
}

void Gpu::drain(Stream &stream, uint64_t position) {
  while (stream.done < position) {
    if (stream.busy) {
      progress.wait(mutex);
      continue;
    }
    std::function<void()> work = std::move(stream.work.front());
    stream.work.pop_front();
    stream.busy = true;
    if (!devices[stream.device].fault)
      work();
    stream.busy = false;
    ++stream.done;
    progress.notify_all();
  }
}

int Gpu::waitForStream(void *handle) {
  Stream *stream = findStream(handle);
  if (!stream)
    return invalidHandle;
  drain(*stream, stream->queued);
  return devices[stream->device].fault;
}

int Gpu::record(void *eventHandle, void *streamHandle) {
  auto *event = find<Event>(eventHandle);
  Stream *stream = findStream(streamHandle);
  if (!event || !stream || event->device != stream->device)
    return violate(invalidHandle, "an event and a stream of different contexts");
  event->milliseconds = std::make_shared<double>();
  enqueue(*stream, [this, time = event->milliseconds] {
    std::chrono::duration<double, std::milli> now =
        std::chrono::steady_clock::now().time_since_epoch();
    *time = ownClock > 0 ? ownClock.load() : now.count();
  });
  event->stream = stream->shared_from_this();
  event->position = stream->queued;
  return devices[stream->device].fault;
}

int Gpu::awaitEvent(void *streamHandle, void *eventHandle) {
  auto *event = find<Event>(eventHandle);
  Stream *stream = findStream(streamHandle);
  if (!event || !stream)
    return invalidHandle;
  if (event->stream)
    enqueue(*stream, [this, copy = *event] { drain(*copy.stream, copy.position); });
  return ok;
}

int Gpu::waitForEvent(void *handle) {
  auto *event = find<Event>(handle);
  if (!event)
    return invalidHandle;
  if (event->stream)
    drain(*event->stream, event->position);
  return devices[event->device].fault;
}

int Gpu::interval(float *milliseconds, void *first, void *second) {
  Event *events[] = {find<Event>(first), find<Event>(second)};
  for (Event *event : events) {
    if (!event || !event->timed || !event->stream)
      return violate(invalidHandle, "an event was not recorded with timing");
    if (event->stream->done < event->position)
      return violate(notReady, "an event has not happened yet");
  }
  *milliseconds = float(*events[1]->milliseconds - *events[0]->milliseconds);
  return ok;
}

} // namespace ompjit::mock
