// What tuning may cost a run.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace ompjit::engine {

/// One for each engine. It earns a share of the time that has passed, and tuning spends only what
/// has been earned, since the run may end at any moment. All amounts are in seconds.
class Budget {
public:
  /// A kernel must have used this many times what is spent on it, or no likely gain would repay
  /// that.
  static constexpr double usePerCost = 10;

  /// `used` is the time of the kernel that asks, by its device's clock. The run has lasted at least
  /// as long.
  bool affords(double seconds, double used) const {
    std::chrono::duration<double> age = std::chrono::steady_clock::now() - start;
    return spent + seconds <= share * std::max(age.count(), used);
  }
  void spend(double seconds) { spent += seconds; }

  /// What a compilation that keeps a processor busy for `seconds` takes from the program. Without a
  /// spare processor that is all of it, since a launch ends only with its slowest thread.
  static double priceOfCompiling(double seconds, bool hasSpareProcessor) {
    return hasSpareProcessor ? disturbance * seconds : seconds;
  }
  /// A processor that looks spare may be busy with another process, such as an MPI rank.
  void noteCompilation(double seconds, double processorSeconds) {
    wasDisturbed = processorSeconds < undisturbed * seconds;
  }
  bool isCrowded() const { return wasDisturbed; }

private:
  /// A little under the promised 5%, since a candidate may be slower than was allowed for.
  static constexpr double share = 0.04;
  /// Through the shared cache and memory, and the changes of the address space.
  static constexpr double disturbance = 0.05;
  static constexpr double undisturbed = 0.8;

  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::atomic<double> spent = 0;
  std::atomic<bool> wasDisturbed = false;
};

} // namespace ompjit::engine
