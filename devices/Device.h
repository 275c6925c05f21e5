// The plugin interface. Every method may be called from any thread.
#pragma once

#include "devices/DataEnvironment.h"
#include "ompjit/detail/Image.h"

#include <functional>
#include <memory>
#include <string_view>

namespace ompjit::devices {

struct DeviceInfo {
  std::string name;  ///< As `--device` takes it: "cpu", "sim:0", "cuda:1".
  std::string model; ///< For people.
  TargetDescription target;
  bool ownsMemory = false;   ///< False where maps move nothing.
  unsigned computeUnits = 1; ///< Multiprocessors, or the host threads that a launch may use.
  unsigned maxThreads = 1;   ///< In a team.
  uint64_t maxTeams = 1;
  uint64_t memory = 0;
};

/// A loaded image. Destroying it unloads the image once its launches have ended.
struct LoadedKernel {
  virtual ~LoadedKernel() = default;

  unsigned maxThreads = 1; ///< The largest team that it can have.
  unsigned registers = 0;  ///< For each thread; 0 if the device does not say.
  uint64_t teamMemory = 0;
};

struct Launch {
  LoadedKernel *kernel = nullptr;
  uint32_t teams = 1, threads = 1;
  std::span<uint64_t> slots; ///< With the header, whose state and scratch the plugin fills in.
  const SourceLocation *location = nullptr; ///< The construct's, for errors. Outlives the launch.
  bool onCaller = false; ///< For a CPU: too little work to wake a thread; run the teams in turn.
};

class Device {
public:
  virtual ~Device() = default;

  virtual const DeviceInfo &info() const = 0;
  virtual DataEnvironment &data() = 0;

  // Raw device memory. All of it is stream-ordered. `copyIn` has consumed its source when it
  // returns, and `copyOut` has delivered.
  virtual Result<void *> allocate(size_t bytes) = 0;
  virtual void release(void *address) = 0;
  virtual Status copyIn(void *device, const void *host, size_t bytes) = 0;
  virtual Status copyOut(void *host, const void *device, size_t bytes) = 0;
  virtual Status copyWithin(void *to, const void *from, size_t bytes) = 0;

  virtual Result<std::unique_ptr<LoadedKernel>> load(const Image &image) = 0;
  /// May return before the kernel ends.
  virtual Status launch(const Launch &launch) = 0;
  /// Drains the stream. An error names the launches since the last wait.
  virtual Status wait() = 0;

  struct Log {
    std::string records;
    bool overflowed = false;
  };
  /// Waits, takes what kernels have logged, and makes the `DeviceState` ready for the next kernel.
  virtual Result<Log> takeLog() = 0;
};

/// A relocatable object that is linked into this process for as long as this lives.
struct LinkedObject {
  virtual ~LinkedObject() = default;
  void *entry = nullptr;
};

struct Symbol {
  const char *name;
  void *address;
};

/// Links an image of `cpu` or `sim`, whose undefined symbols may be among `provided`.
using ObjectLoader = std::function<Result<std::unique_ptr<LinkedObject>>(
    const Image &image, std::span<const Symbol> provided)>;

} // namespace ompjit::devices
