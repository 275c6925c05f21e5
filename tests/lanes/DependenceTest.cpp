// The arithmetic of the dependence test, against trying every pair of iterations.
#include "lowering/devicelib/Dependence.h"

#include <gtest/gtest.h>
#include <random>

namespace ompjit::device {
namespace {

bool reachesZero(const Meeting &accesses, int64_t sum, int64_t term) {
  if (term == accesses.termCount)
    return sum + accesses.low <= 0 && sum + accesses.high >= 0;
  auto [factor, most] = accesses.terms[term];
  constexpr int64_t farEnough = 12;
  bool isUnbounded = most >= Meeting::unbounded;
  for (int64_t value = isUnbounded ? -farEnough : 0; value <= (isUnbounded ? farEnough : most);
       ++value)
    if (reachesZero(accesses, sum + factor * value, term + 1))
      return true;
  return false;
}

bool doMeet(const Meeting &accesses) {
  for (int64_t first = 0; first <= accesses.lastIteration; ++first)
    for (int64_t second = 0; second <= accesses.lastIteration; ++second)
      if (first != second &&
          reachesZero(accesses, accesses.secondStep * second - accesses.firstStep * first, 0))
        return true;
  return false;
}

TEST(Dependence, NeverDeniesAMeeting) {
  std::mt19937_64 random(1);
  auto between = [&](int64_t least, int64_t most) {
    return least + int64_t(random() % (most - least + 1));
  };
  constexpr int trials = 200'000;
  int denied = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Meeting accesses{.low = between(-1, 1) * between(0, 60),
                     .firstStep = between(-12, 12),
                     .lastIteration = between(0, 5),
                     .termCount = between(0, 2)};
    accesses.high = accesses.low + between(0, 3);
    accesses.secondStep = between(0, 7) ? accesses.firstStep : between(-12, 12);
    for (Meeting::Term &term : accesses.terms)
      term = {between(-3, 3) * between(1, 25), between(0, 7) ? between(0, 3) : Meeting::unbounded};
    if (neverMeet(accesses)) {
      ++denied;
      ASSERT_FALSE(doMeet(accesses)) << "trial " << trial;
    }
  }
  EXPECT_GT(denied, trials / 4);
}

TEST(Dependence, TellsColumnsThatTouchFromThoseThatOverlap) {
  // a(i, k) for 100 values of i, in columns of `rows` doubles.
  auto columns = [](int64_t rows) {
    return Meeting{-7, 7, 8, 8, 99, 1, {{8 * rows, Meeting::unbounded}}};
  };
  EXPECT_TRUE(neverMeet(columns(100)));
  EXPECT_FALSE(neverMeet(columns(99)));
}

TEST(Dependence, HugeNumbersDoNotWrapRound) {
  EXPECT_FALSE(neverMeet({-7, 7, 1 << 20, 1 << 20, 9, 1, {{1 << 19, Meeting::unbounded - 1}}}));
  EXPECT_FALSE(neverMeet({-7, 7, INT64_MIN, INT64_MIN, 9, 0}));
  EXPECT_FALSE(neverMeet(
      {-7, 7, int64_t{1} << 32, int64_t{1} << 32, int64_t{1} << 32, 1, {{int64_t{1} << 40, 1}}}));
}

} // namespace
} // namespace ompjit::device
