// What a device has done: counts at all times, and timed events while someone listens.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

namespace ompjit::devices {

struct Event {
  enum Kind : uint8_t { Allocate, Release, CopyIn, CopyOut, Kernel, kinds };
  using Clock = std::chrono::steady_clock;

  Kind kind;
  const char *name = ""; ///< The variable's, or the image's entry. Valid during the call only.
  uint64_t bytes = 0;
  const void *host = nullptr, *device = nullptr; ///< The variable's addresses, where known.
  uint64_t tag = 0;                              ///< `Launch::tag`
  Clock::time_point start;
  Clock::duration duration{}; ///< A GPU kernel's is measured on the device.
};

/// Covers the program's own data and kernels, and not the device's state, log or scratch.
class Activity {
public:
  /// Of allocations, releases or copies. Kernels are not counted: launches would contend for it.
  uint64_t count(Event::Kind kind) const { return counts[kind].load(std::memory_order_relaxed); }
  uint64_t bytes(Event::Kind kind) const { return sizes[kind].load(std::memory_order_relaxed); }

  /// Set before the device is used. It is called from any thread, and must not use the device.
  /// A GPU's kernels are reported by a later `wait`, all else by the thread that asked for it.
  std::function<void(const Event &)> listener;

  /// Counts and reports an event that lasts as long as this object.
  class Scope {
  public:
    Scope(Activity &activity, const Event &event) : activity(activity), event(event) {
      if (event.kind != Event::Kernel) {
        activity.counts[event.kind].fetch_add(1, std::memory_order_relaxed);
        activity.sizes[event.kind].fetch_add(event.bytes, std::memory_order_relaxed);
      }
      if (activity.listener && event.start == Event::Clock::time_point())
        this->event.start = Event::Clock::now();
    }
    Scope(const Scope &) = delete;
    ~Scope() {
      if (!activity.listener)
        return;
      event.duration = Event::Clock::now() - event.start;
      activity.listener(event);
    }

  private:
    Activity &activity;
    Event event;
  };

  /// Counts and reports an event that ends now. Without a `start`, it takes no time.
  void note(const Event &event) { Scope scope(*this, event); }

private:
  std::atomic<uint64_t> counts[Event::kinds] = {}, sizes[Event::kinds] = {};
};

} // namespace ompjit::devices
