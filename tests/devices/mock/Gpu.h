// The GPUs behind both mock drivers. The two front ends only rename and reorder.
#pragma once

#include "tests/devices/mock/Control.h"

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

/// Defines a driver function. Its calls are counted, can be made to fail, and take turns.
#define MOCK(name, parameters, ...)                                                                \
  extern "C" [[gnu::visibility("default")]] int name parameters {                                  \
    static ompjit::mock::Function &self = ompjit::mock::gpu().function(#name);                     \
    return ompjit::mock::gpu().call(                                                               \
        self, [&]([[maybe_unused]] ompjit::mock::Gpu &gpu) -> int { return __VA_ARGS__; });        \
  }

namespace ompjit::mock {

constexpr int computeUnits = 20, threadsPerUnit = 1536;

enum Code : int {
  ok = 0,
  invalidValue = 1,
  outOfMemory = 2,
  notInitialised = 3,
  noDevice = 100,
  invalidDevice = 101,
  invalidImage = 200,
  invalidContext = 201,
  invalidHandle = 400,
  notFound = 500,
  notReady = 600,
  illegalAddress = 700,
  notSupported = 801,
};

struct Function {
  std::string name;
  uint64_t calls = 0;
  uint64_t failingCall = 0;
  int failure = ok;
  bool bypassed = false;
};

struct Resource {
  virtual ~Resource() = default;
  int device = 0;
};

struct Stream : Resource, std::enable_shared_from_this<Stream> {
  std::deque<std::function<void()>> work;
  uint64_t queued = 0, done = 0;
  bool busy = false;
  bool blocking = false; ///< It takes turns with its device's default stream.
};

struct Event : Resource {
  bool timed = false;
  std::shared_ptr<Stream> stream; ///< Null until it is recorded.
  uint64_t position = 0;
  std::shared_ptr<double> milliseconds;
};

/// It has one kernel, so it is that kernel's handle too.
struct Module : Resource {
  std::string entry; ///< Empty for an image that the mock cannot read.
  size_t parameters = 0;
  int maxThreads = 1024;
  size_t stack = 0;
  std::function<int(const Grid &)> body;
  int pendingLaunches = 0;
};

enum class Side { Host, Device };

/// Rows of bytes on one side of a copy.
struct Place {
  Side side;
  const void *address;
  size_t pitch = 0;
  int device = -1; ///< The current one.
};

class Gpu final : public Control {
public:
  Gpu();
  void reset() override;
  uint64_t calls(const std::string &function) override;
  void fail(const std::string &function, int code, uint64_t skipped) override;
  void bypass(const std::string &name, bool on) override { function(name).bypassed = on; }
  void define(const std::string &kernel, std::function<int(const Grid &)> body) override;
  size_t liveResources() override;
  size_t stackSize(int device) override;
  std::vector<std::string> takeViolations() override;

  Function &function(const std::string &name);
  template <typename Body>
  int call(Function &function, const Body &body) {
    if (function.bypassed)
      return ok;
    std::lock_guard lock(mutex);
    running = &function;
    if (++function.calls != function.failingCall)
      return body(*this);
    if (function.failure == illegalAddress)
      devices[current].fault = illegalAddress;
    return function.failure;
  }
  /// Records a broken rule.
  int violate(int code, const std::string &rule);

  /// The calling thread's device; -1 for none.
  static thread_local int current;
  bool initialised = false;
  /// Added to device addresses, to put them out of the host's reach. Kernels with bodies need 0.
  uintptr_t deviceBias = uintptr_t(1) << 62;
  struct DeviceState {
    int references = 0, fault = ok;
    size_t used = 0, stack = 1024;
  };
  std::map<int, DeviceState> devices;

  int init();
  int checkDevice(int device);
  /// Whether the thread has a context, and no kernel has faulted in it.
  int checkContext();
  /// Takes device memory for the stacks of all threads that the GPU can hold.
  int reserveStacks(size_t bytes);
  template <typename T, typename Value>
  int answer(T *result, Value value, int device = 0) {
    int code = checkDevice(device);
    if (code == ok)
      *result = T(value);
    return code;
  }
  int describe(char *name, int size, int device, const char *model);

  int allocate(void **address, size_t bytes, Side side);
  int free(void *address, Side side);
  int copy(Place to, Place from, size_t bytes, size_t rows, void *stream);

  int createStream(void **stream, unsigned flags);
  int createEvent(void **event, unsigned flags);
  int destroy(void *handle);
  int waitForStream(void *stream);
  int record(void *event, void *stream);
  int awaitEvent(void *stream, void *event);
  int waitForEvent(void *event);
  int interval(float *milliseconds, void *first, void *second);

  /// `text` is PTX, or null for an image that the mock cannot read.
  int loadModule(void **module, const char *text);
  int findKernel(void **kernel, void *module, const char *name);
  int kernelAttribute(int *value, int attribute, void *kernel);
  int occupancy(int *teams, void *kernel, int threads);
  int launch(void *kernel, unsigned teams, unsigned threads, bool flat, void *stream,
             void **parameters, const uint64_t *packed = nullptr);

  /// Null, with a violation, unless `handle` is a live `T`.
  template <typename T>
  T *find(void *handle) {
    auto found = resources.find(handle);
    T *resource = found == resources.end() ? nullptr : dynamic_cast<T *>(found->second.get());
    if (!resource)
      violate(invalidHandle, "a handle is stale or of the wrong kind");
    return resource;
  }

private:
  struct Block {
    size_t size;
    Side side;
    int device;
  };

  template <typename T>
  T &create(void **handle);
  /// Null stands for the current device's default stream.
  Stream *findStream(void *handle);
  const Block *blockAt(const void *address, size_t bytes);
  /// Where the mock keeps what lies at `address`.
  char *storageOf(const void *address, Side side) const;
  void enqueue(Stream &stream, std::function<void()> work);
  void drain(Stream &stream, uint64_t position);

  std::mutex mutex;
  std::condition_variable_any progress;
  static thread_local const Function *running;
  std::map<std::string, Function> functions;
  std::map<std::string, std::function<int(const Grid &)>> bodies;
  std::map<void *, std::shared_ptr<Resource>> resources;
  std::map<int, std::shared_ptr<Stream>> defaultStreams;
  std::map<const char *, Block> blocks;
  std::vector<std::string> violations;
};

Gpu &gpu();
const char *nameOf(int code);

} // namespace ompjit::mock
