// How long a variant takes on a CPU, and so whether it is worth waking other threads for.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

namespace ompjit::engine {

/// Times a few launches each way, for each order of magnitude of work, and then takes the faster
/// way. Threads may race here: a lost sample costs nothing but another.
class ThreadingChoice {
public:
  struct Plan {
    bool onCaller = false, timed = false;
  };

  static constexpr uint32_t magnitudes = 32;
  static uint32_t magnitude(uint64_t iterations) {
    return std::min<uint32_t>(std::bit_width(iterations), magnitudes - 1);
  }

  /// `splits` says that the launch has several teams, which could as well run in turn.
  Plan plan(uint64_t iterations, bool splits);
  void record(uint64_t iterations, Plan plan, double seconds);
  /// The shortest time seen lately; 0 if there is none.
  double seconds(uint64_t iterations) const;

private:
  struct Samples {
    std::atomic<uint32_t> launches = 0;
    std::atomic<float> spread = 0, alone = 0;
  };

  std::array<Samples, magnitudes> byMagnitude;
};

} // namespace ompjit::engine
