#include "engine/offload/ThreadingChoice.h"

#include <algorithm>

namespace ompjit::engine {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;
constexpr uint32_t samplesEachWay = 3, launchesPerRound = 4096, checkInterval = 8;
/// No wake-up takes as long, so a launch that does has real work to share.
constexpr float longestWakeUp = 100e-6F;

} // namespace

ThreadingChoice::Plan ThreadingChoice::plan(uint64_t iterations, bool splits) {
  Samples &samples = byMagnitude[magnitude(iterations)];
  uint32_t launch = samples.launches.load(relaxed);
  samples.launches.store((launch + 1) % launchesPerRound, relaxed);
  if (launch == 0) {
    samples.spread.store(0, relaxed);
    samples.alone.store(0, relaxed);
  }
  if (launch < samplesEachWay)
    return {.timed = true};
  float spread = samples.spread.load(relaxed), alone = samples.alone.load(relaxed);
  if (!splits || spread > longestWakeUp)
    return {};
  if (launch < 2 * samplesEachWay && alone < 4 * spread)
    return {.onCaller = true, .timed = true};
  bool onCaller = alone > 0 && alone < spread;
  return {onCaller, onCaller && launch % checkInterval == 0};
}

void ThreadingChoice::record(uint64_t iterations, Plan plan, double seconds) {
  Samples &samples = byMagnitude[magnitude(iterations)];
  std::atomic<float> &best = plan.onCaller ? samples.alone : samples.spread;
  float before = best.load(relaxed), now = std::max(static_cast<float>(seconds), 1e-9F);
  if (before == 0 || now < before)
    best.store(now, relaxed);
  // The same number of iterations has become much more work.
  else if (plan.onCaller && now > 4 * std::max(before, samples.spread.load(relaxed)))
    samples.launches.store(0, relaxed);
}

double ThreadingChoice::seconds(uint64_t iterations) const {
  const Samples &samples = byMagnitude[magnitude(iterations)];
  float spread = samples.spread.load(relaxed), alone = samples.alone.load(relaxed);
  return alone > 0 ? std::min(alone, spread) : spread;
}

} // namespace ompjit::engine
