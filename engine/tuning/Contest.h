// Whether one variant is faster than another, judged on launches that they take in turn.
#pragma once

#include <limits>

namespace ompjit::engine {

/// Compares neighbouring launches, so that a machine's drift hits both sides alike. The order is
/// A B, B A, and so on, so that a kernel whose work alternates favours neither. Each pair moves a
/// score by a bounded step, so that no single disturbed launch can make a winner.
class Contest {
public:
  enum Verdict { Open, Won, Lost }; ///< For the challenger.

  /// With `warmsUp`, each turn has two launches and only the second counts. That is for variants
  /// that leave different data in the caches.
  explicit Contest(bool warmsUp) : launchesPerTurn(warmsUp ? 2 : 1) {}

  bool isChallengersTurn() const;
  /// Takes the positive time of the launch whose turn it was.
  Verdict record(double time);
  /// The challenger's shortest time over the holder's; 0 before the first pair.
  double ratio() const;

private:
  static constexpr double never = std::numeric_limits<double>::infinity();
  struct Side {
    double latest = 0, shortest = never;
  };

  unsigned launchesPerTurn, launches = 0;
  Side holder, challenger;
  int score = 0;
};

} // namespace ompjit::engine
