#include "tests/devices/mock/Gpu.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <sstream>
#include <utility>

#define CHECK(call)                                                                                \
  if (int code = (call))                                                                           \
  return code

namespace ompjit::mock {

thread_local int Gpu::current = -1;
thread_local const Function *Gpu::running = nullptr;

Gpu &gpu() {
  static Gpu *instance = new Gpu; // libomptarget calls its driver from exit handlers.
  return *instance;
}

extern "C" [[gnu::visibility("default")]] Control *ompjitMockControl() {
  static Control *control = (gpu().deviceBias = 0, &gpu());
  return control;
}

const char *nameOf(int code) {
  static const std::map<int, const char *> names = {{outOfMemory, "out of memory"},
                                                    {invalidImage, "invalid image"},
                                                    {222, "unsupported PTX version"},
                                                    {illegalAddress, "illegal address"},
                                                    {803, "driver mismatch"}};
  return names.contains(code) ? names.at(code) : "mock error";
}

Gpu::Gpu() {
  for (auto [name, value] : {std::pair("OMPJIT_MOCK_DEVICES", &machine.devices),
                             std::pair("OMPJIT_MOCK_VERSION", &machine.version),
                             std::pair("OMPJIT_MOCK_CAPABILITY", &machine.capability)})
    if (const char *text = std::getenv(name))
      *value = std::stoi(text);
  if (const char *plan = std::getenv("OMPJIT_MOCK_FAIL")) {
    std::istringstream fields(plan);
    std::string name;
    int code = 0, skipped = 0;
    char colon = 0;
    std::getline(fields, name, ':') >> code >> colon >> skipped;
    fail(name, code, skipped);
  }
  std::atexit([] {
    if (const char *path = std::getenv("OMPJIT_MOCK_CALLS")) {
      std::ofstream file(path);
      for (auto &[name, function] : gpu().functions)
        file << name << ' ' << function.calls << '\n';
    }
    for (const std::string &violation : gpu().violations)
      std::fprintf(stderr, "mock driver: %s\n", violation.c_str());
  });
}

void Gpu::reset() {
  std::lock_guard lock(mutex);
  machine = {};
  for (auto &[name, function] : functions)
    function = {name};
  for (auto &[number, device] : devices)
    device = {.references = device.references, .used = device.used};
  bodies.clear();
}

uint64_t Gpu::calls(const std::string &wanted) {
  std::lock_guard lock(mutex);
  uint64_t count = 0;
  for (auto &[name, function] : functions)
    count += wanted.empty() || name == wanted ? function.calls : 0;
  return count;
}

void Gpu::fail(const std::string &name, int code, uint64_t skipped) {
  Function &failing = function(name);
  std::lock_guard lock(mutex);
  failing.failingCall = failing.calls + skipped + 1;
  failing.failure = code;
}

void Gpu::define(const std::string &kernel, std::function<int(const Grid &)> body) {
  std::lock_guard lock(mutex);
  bodies[kernel] = std::move(body);
}

size_t Gpu::liveResources() {
  std::lock_guard lock(mutex);
  size_t count = resources.size() + blocks.size();
  for (auto &[number, device] : devices)
    count += device.references;
  return count;
}

size_t Gpu::stackSize(int device) {
  std::lock_guard lock(mutex);
  return devices[device].stack;
}

std::vector<std::string> Gpu::takeViolations() {
  std::lock_guard lock(mutex);
  return std::exchange(violations, {});
}

Function &Gpu::function(const std::string &name) {
  std::lock_guard lock(mutex);
  return functions.try_emplace(name, name).first->second;
}

int Gpu::violate(int code, const std::string &rule) {
  violations.push_back(running->name + ": " + rule);
  return code;
}

int Gpu::init() {
  initialised = true;
  return machine.devices ? ok : noDevice;
}

int Gpu::checkDevice(int device) {
  if (!initialised)
    return violate(notInitialised, "the driver is not initialised");
  return device >= 0 && device < machine.devices ? ok : violate(invalidDevice, "no such device");
}

int Gpu::checkContext() {
  return current < 0 ? violate(invalidContext, "the thread has no context")
                     : devices[current].fault;
}

int Gpu::reserveStacks(size_t bytes) {
  CHECK(checkContext());
  DeviceState &device = devices[current];
  if (bytes > 512 << 10)
    return invalidValue;
  if (bytes > device.stack && bytes * computeUnits * threadsPerUnit > machine.memory - device.used)
    return outOfMemory;
  device.stack = bytes;
  return ok;
}

int Gpu::describe(char *name, int size, int device, const char *model) {
  std::snprintf(name, size, "%s", model);
  return checkDevice(device);
}

int Gpu::allocate(void **address, size_t bytes, Side side) {
  CHECK(checkContext());
  if (bytes == 0)
    return violate(invalidValue, "an empty allocation");
  if (side == Side::Device) {
    if (bytes > machine.memory - devices[current].used)
      return outOfMemory;
    devices[current].used += bytes;
  }
  *address = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  std::memset(*address, 0xa5, std::min<size_t>(bytes, 1 << 16));
  if (side == Side::Device)
    *address = reinterpret_cast<void *>(uintptr_t(*address) + deviceBias);
  blocks[static_cast<char *>(*address)] = {bytes, side, current};
  return ok;
}

int Gpu::free(void *address, Side side) {
  auto found = blocks.find(static_cast<char *>(address));
  if (found == blocks.end() || found->second.side != side)
    return violate(invalidValue, "not the start of an allocation");
  if (side == Side::Device)
    devices[found->second.device].used -= found->second.size;
  blocks.erase(found);
  std::free(storageOf(address, side));
  return checkContext();
}

char *Gpu::storageOf(const void *address, Side side) const {
  return reinterpret_cast<char *>(uintptr_t(address) - (side == Side::Device ? deviceBias : 0));
}

const Gpu::Block *Gpu::blockAt(const void *address, size_t bytes) {
  auto after = blocks.upper_bound(static_cast<const char *>(address));
  if (after == blocks.begin())
    return nullptr;
  auto &[begin, block] = *std::prev(after);
  return uintptr_t(address) - uintptr_t(begin) + bytes <= block.size ? &block : nullptr;
}

int Gpu::copy(Place to, Place from, size_t bytes, size_t rows, void *handle) {
  CHECK(checkContext());
  Stream *stream = findStream(handle);
  if (!stream || stream->device != current)
    return violate(invalidHandle, "the stream belongs to another context");
  auto inPlace = [=, this](Place place, int device) {
    const Block *block = blockAt(place.address, (rows - 1) * place.pitch + bytes);
    if (place.side == Side::Host)
      return !block || block->side == Side::Host;
    return block && block->side == Side::Device &&
           block->device == (place.device < 0 ? device : place.device);
  };
  if (rows > 1 && std::min(to.pitch, from.pitch) < bytes)
    return violate(invalidValue, "a pitch is less than the width");
  if (!inPlace(to, current) || !inPlace(from, current))
    return violate(invalidValue, "a copy leaves its allocation");

  enqueue(*stream, [=, this] {
    if (!inPlace(to, stream->device) || !inPlace(from, stream->device)) {
      violate(invalidValue, "memory was freed under a copy");
      return;
    }
    for (size_t row = 0; row < rows; ++row)
      std::memcpy(storageOf(to.address, to.side) + row * to.pitch,
                  storageOf(from.address, from.side) + row * from.pitch, bytes);
  });
  // Drivers are done with pageable memory on return, and libomptarget relies on it.
  for (Place place : {to, from})
    if (place.side == Side::Host && !blockAt(place.address, bytes))
      drain(*stream, stream->queued);
  return ok;
}

template <typename T>
T &Gpu::create(void **handle) {
  auto resource = std::make_shared<T>();
  resource->device = current;
  resources[ *handle = resource.get()] = resource;
  return *resource;
}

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

int Gpu::destroy(void *handle) {
  auto *resource = find<Resource>(handle);
  if (!resource)
    return invalidHandle;
  if (auto *stream = dynamic_cast<Stream *>(resource))
    drain(*stream, stream->queued);
  if (auto *module = dynamic_cast<Module *>(resource);
      module && module->pendingLaunches && !devices[module->device].fault)
    return violate(invalidValue, "a module is unloaded before its launches have ended");
  if (dynamic_cast<Module *>(resource) && resource->device != current)
    return violate(invalidContext, "a module is unloaded in another context");
  resources.erase(handle);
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
  enqueue(*stream, [time = event->milliseconds] {
    std::chrono::duration<double, std::milli> now =
        std::chrono::steady_clock::now().time_since_epoch();
    *time = now.count();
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

int Gpu::loadModule(void **handle, const char *text) {
  CHECK(checkContext());
  std::string_view image = text ? text : "";
  size_t entry = image.find(".entry "), open = image.find('(', entry);
  if (text && open == std::string_view::npos)
    return invalidImage;
  auto &module = create<Module>(handle);
  if (!text)
    return ok;
  module.entry = image.substr(entry + 7, open - entry - 7);
  size_t close = image.find(')', open);
  for (size_t at = open; (at = image.find(".param", at + 1)) < close;)
    ++module.parameters;
  if (size_t bound = image.find(".maxntid ", close); bound != std::string_view::npos)
    module.maxThreads = std::stoi(std::string(image.substr(bound + 9, 8)));
  if (size_t frame = image.find("__local_depot", close); frame != std::string_view::npos)
    module.stack = std::stoul(std::string(image.substr(image.find('[', frame) + 1, 12)));
  return ok;
}

int Gpu::findKernel(void **kernel, void *handle, const char *name) {
  auto *module = find<Module>(handle);
  if (!module || (!module->entry.empty() && module->entry != name))
    return notFound;
  if (bodies.contains(name))
    module->body = bodies[name];
  *kernel = handle;
  return ok;
}

int Gpu::kernelAttribute(int *value, int attribute, void *kernel) {
  auto *module = find<Module>(kernel);
  if (!module)
    return invalidHandle;
  std::map<int, int> values = {{0, module->maxThreads}, {3, module->stack}, {/*registers*/ 4, 24}};
  *value = values[attribute];
  return ok;
}

int Gpu::occupancy(int *teams, void *kernel, int threads) {
  if (!find<Module>(kernel) || threads < 1)
    return violate(invalidValue, "an empty team");
  *teams = std::min(threadsPerUnit / threads, 16);
  return checkContext();
}

int Gpu::launch(void *kernel, unsigned teams, unsigned threads, bool flat, void *streamHandle,
                void **parameters, const uint64_t *packed) {
  auto *module = find<Module>(kernel);
  Stream *stream = findStream(streamHandle);
  if (!module || !stream || module->device != stream->device)
    return violate(invalidHandle, "a kernel and a stream of different contexts");
  // The plugin may try a launch without looking at the context first, so this breaks no rule.
  if (current != stream->device)
    return current < 0 ? invalidContext : invalidHandle;
  CHECK(checkContext());
  if (!flat || teams == 0 || teams > INT32_MAX || threads == 0 || int(threads) > module->maxThreads)
    return violate(invalidValue, "a grid past the limits");
  if (module->parameters * 8 > 4096)
    return violate(invalidValue, "more than 4 KB of parameters");
  if (module->stack > 1024)
    CHECK(reserveStacks(std::max(module->stack, devices[current].stack)));
  if (!module->body)
    return ok;

  std::vector<uint64_t> values(module->parameters);
  for (size_t i = 0; i < values.size(); ++i)
    std::memcpy(&values[i], packed ? packed + i : parameters[i], sizeof(uint64_t));
  ++module->pendingLaunches;
  enqueue(*stream, [=, this] {
    mutex.unlock();
    int fault = module->body({teams, threads, values});
    mutex.lock();
    --module->pendingLaunches;
    if (fault)
      devices[module->device].fault = fault;
  });
  return ok;
}

} // namespace ompjit::mock
