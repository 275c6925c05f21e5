// How a test steers a mock driver: `libcuda.so.1` or `libamdhip64.so.7`, on `LD_LIBRARY_PATH`.
//
// Another process is steered through its environment, as docs/mock-drivers.md describes.
#pragma once

#include <cstdint>
#include <dlfcn.h>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace ompjit::mock {

struct Machine {
  int devices = 2;
  int computeUnits = 20, threadsPerUnit = 1536;
  uint64_t memory = uint64_t(64) << 30;
  int version = 0;                             ///< Of the driver; 0 for a recent one.
  int capability = 90;                         ///< For CUDA.
  std::string arch = "gfx90a:sramecc+:xnack-"; ///< For HIP.
};

constexpr std::string_view standInMark = "stand-in ";

/// An image without code, of one kernel whose parameters have 8 bytes each.
inline std::string describeStandIn(const std::string &kernel, size_t parameters, size_t maxThreads,
                                   size_t stackBytes) {
  std::string image = std::string(standInMark) + kernel;
  for (size_t number : {parameters, maxThreads, stackBytes})
    image += ' ' + std::to_string(number);
  return image;
}

/// A launch, when its stream reaches it. Device memory can be read and written in place.
struct Grid {
  unsigned teams, threads;
  std::span<const uint64_t> parameters;
};

/// Streams are as lazy as the rules allow: work runs only when something waits for it.
class Control {
public:
  Machine machine;

  /// Forgets counts, planned failures, faults and `machine`.
  virtual void reset() = 0;
  /// The calls of one function, or of all.
  virtual uint64_t calls(const std::string &function = "") = 0;
  /// After `skipped` more calls, one call of `function` returns `code`.
  virtual void fail(const std::string &function, int code, uint64_t skipped = 0) = 0;
  /// While `on`, `function` succeeds at once: it does nothing and is not counted. For timing its
  /// callers, on one thread.
  virtual void bypass(const std::string &function, bool on) = 0;
  /// Gives kernels of this name a body in place of their code. It returns 0 or the code of its
  /// fault.
  virtual void define(const std::string &kernel, std::function<int(const Grid &)> body) = 0;
  /// Advances a clock that stands still otherwise, and that events then read in place of the real
  /// one. For a kernel's body to call.
  virtual void pass(double milliseconds) = 0;

  /// Allocations, streams, events, modules and context references that are not yet given back.
  virtual size_t liveResources() = 0;
  virtual size_t stackSize(int device) = 0;
  /// The calls since the last time that broke a rule of the real driver.
  virtual std::vector<std::string> takeViolations() = 0;

protected:
  ~Control() = default;
};

/// Loads the mock at `path`, which the plugins then find by its name. The host can then read and
/// write device memory in place.
inline Control &load(const char *path) {
  return *reinterpret_cast<Control *(*)()>(dlsym(dlopen(path, RTLD_NOW), "ompjitMockControl"))();
}

} // namespace ompjit::mock
