#include "engine/tuning/Contest.h"

#include <algorithm>

namespace ompjit::engine {
namespace {

constexpr int winningScore = 4, losingScore = -3;
constexpr size_t fewestPairsToWin = 4, mostPairs = 12;
/// Ratios of times. A smaller gain than `faster` is not worth believing.
constexpr double muchFaster = 0.75, faster = 0.97, muchSlower = 1.25, hopeless = 4;

int stepFor(double ratio) {
  if (ratio < faster)
    return ratio < muchFaster ? 2 : 1;
  if (ratio < hopeless)
    return ratio < muchSlower ? -1 : -2;
  return losingScore;
}

} // namespace

bool Contest::isChallengersTurn() const {
  unsigned turn = launches / launchesPerTurn % 4;
  return turn == 1 || turn == 2;
}

Contest::Verdict Contest::record(double time) {
  Side &side = isChallengersTurn() ? challenger : holder;
  if (++launches % launchesPerTurn)
    return Open;
  side = {time, std::min(side.shortest, time)};
  if (launches / launchesPerTurn % 2)
    return Open;

  double latest = challenger.latest / holder.latest;
  ratios.insert(std::ranges::upper_bound(ratios, latest), latest);
  score += stepFor(latest);
  // Noise only adds time, so the shortest launches must agree.
  if (score >= winningScore && ratios.size() >= fewestPairsToWin &&
      challenger.shortest < faster * holder.shortest)
    return Won;
  return score <= losingScore || ratios.size() == mostPairs ? Lost : Open;
}

double Contest::ratio() const { return ratios.empty() ? 0 : ratios[ratios.size() / 2]; }

} // namespace ompjit::engine
