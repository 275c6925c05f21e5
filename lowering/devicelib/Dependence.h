// The arithmetic of the CPU's dependence test. The compiler runs it where all its numbers are
// constants, and a kernel does otherwise, before it enters the loop.
#pragma once

#include <stdint.h>

namespace ompjit::device {

/// Says where two accesses of a loop may meet. They do so in iterations `i` and `j` only if
///
///   x + secondStep * j - firstStep * i + (the sum of each term's factor * v) = 0
///
/// for some `x` from `low` to `high`, and for each term some `v` from 0 to its `most`. A term is an
/// inner loop, or any other part of an address that may change.
struct Meeting {
  /// A `most` of this or more stands for any `v`, of either sign.
  static constexpr int64_t unbounded = int64_t{1} << 40;
  static constexpr int64_t mostTerms = 12;

  struct Term {
    int64_t factor, most;
  };

  int64_t low, high;
  int64_t firstStep, secondStep, lastIteration;
  int64_t termCount;
  Term terms[mostTerms];
};

namespace meeting {

/// Beyond any distance between addresses, yet all the terms' may be added up.
constexpr int64_t farthest = int64_t{1} << 58;

constexpr bool isNear(int64_t distance) { return distance > -farthest && distance < farthest; }
constexpr int64_t magnitude(int64_t value) { return value < 0 ? -value : value; }
constexpr int64_t floorDivide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0);
}

struct Interval {
  constexpr void add(Meeting::Term term) {
    int64_t reach = 0;
    if (term.factor == 0 || term.most <= 0)
      return;
    if (term.most >= Meeting::unbounded || __builtin_mul_overflow(term.factor, term.most, &reach) ||
        !isNear(reach))
      *this = {low - farthest, high + farthest};
    else
      (reach < 0 ? low : high) += reach;
  }

  int64_t low, high;
};

} // namespace meeting

/// Whether the accesses cannot meet in two different iterations. It assumes nothing of the source.
constexpr bool neverMeet(const Meeting &accesses) {
  using namespace meeting;
  if (!isNear(accesses.low) || !isNear(accesses.high) || !isNear(accesses.firstStep) ||
      !isNear(accesses.secondStep))
    return false;

  // Terms that stride farther than the loop, as later subscripts do, add multiples of `period`.
  int64_t step = magnitude(accesses.firstStep), period = 0;
  Interval whole{accesses.low, accesses.high}, near = whole;
  for (int64_t index = 0; index < accesses.termCount; ++index) {
    Meeting::Term term = accesses.terms[index];
    if (!isNear(term.factor))
      return false;
    whole.add(term);
    if (magnitude(term.factor) < step)
      near.add(term);
    else if (term.most > 0)
      for (int64_t other = magnitude(term.factor); other != 0;) {
        int64_t rest = period % other;
        period = other;
        other = rest;
      }
  }
  whole.add({-accesses.firstStep, accesses.lastIteration});
  whole.add({accesses.secondStep, accesses.lastIteration});
  if (whole.low > 0 || whole.high < 0 || accesses.lastIteration <= 0)
    return true;
  if (step == 0 || accesses.firstStep != accesses.secondStep || !isNear(near.low) ||
      !isNear(near.high))
    return false;

  if (period != 0) {
    // Only the nearest multiple may be within the loop's reach.
    int64_t shift = floorDivide((near.low + near.high + period) / 2, period) * period;
    near = {near.low - shift, near.high - shift};
    Interval reach = near;
    reach.add({step, accesses.lastIteration});
    reach.add({-step, accesses.lastIteration});
    if (reach.low <= -period || reach.high >= period)
      return false;
  }
  // The distances, in iterations, at which they meet.
  int64_t least = -floorDivide(-near.low, step), most = floorDivide(near.high, step);
  return least > most || (least == 0 && most == 0) ||
         (accesses.lastIteration < Meeting::unbounded &&
          (least > accesses.lastIteration || most < -accesses.lastIteration));
}

} // namespace ompjit::device
