#include "engine/tuning/Contest.h"

#include <algorithm>

namespace ompjit::engine {
namespace {

constexpr int winningScore = 4, losingScore = -3;
constexpr unsigned fewestPairsToWin = 4, mostPairs = 12;
/// Ratios of times. A smaller gain than `faster` is not worth believing.
constexpr double muchFaster = 0.75, faster = 0.97, muchSlower = 1.25;

} // namespace

bool Contest::isChallengersTurn() const {
  unsigned turn = launches / launchesPerTurn % 4;
  return turn == 1 || turn == 2;
}

Contest::Verdict Contest::record(double time) {
  Side &side = isChallengersTurn() ? challenger : holder;
  if (++launches % launchesPerTurn == 0)
    side = {time, std::min(side.shortest, time)};
  unsigned launchesPerPair = 2 * launchesPerTurn;
  if (launches % launchesPerPair)
    return Open;

  // Noise only adds time, so a pair counts double only if the shortest launches agree with it.
  double latest = challenger.latest / holder.latest;
  if (latest < faster)
    score += std::max(latest, ratio()) < muchFaster ? 2 : 1;
  else
    score -= std::min(latest, ratio()) > muchSlower ? 2 : 1;
  unsigned pairs = launches / launchesPerPair;
  if (score >= winningScore && pairs >= fewestPairsToWin && ratio() < faster)
    return Won;
  return score <= losingScore || pairs == mostPairs ? Lost : Open;
}

double Contest::ratio() const {
  return launches < 2 * launchesPerTurn ? 0 : challenger.shortest / holder.shortest;
}

} // namespace ompjit::engine
