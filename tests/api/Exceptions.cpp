// An embedder's floating-point flags and halting modes.
#include "tests/api/Support.h"

#include <cfenv>
#include <csignal>

namespace ompjit::test {
namespace {

constexpr int serious = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;

Module loadInverses() {
  return must(engineOn("cpu").loadString(R"(
subroutine guarded(x, y)
  real(8) :: x(:), y(:)
  !$omp target teams distribute parallel do
  do i = 1, size(x)
    if (x(i) > 0) y(i) = 1/x(i) + log(x(i))
  end do
end
subroutine unguarded(x, y)
  real(8) :: x(:), y(:)
  !$omp target teams distribute parallel do
  do i = 1, size(x)
    y(i) = 1/x(i)
  end do
end
)",
                                         "inverses.f90"));
}

/// Calls a function on zeros and ones, and gives the sum of its results.
double callOnZeros(const Module &module, const char *name) {
  Doubles x(4096), y(x.size());
  for (size_t i = 0; i < x.size(); i += 2)
    x[i] = 1;
  must(must(module.find<void(In, Out)>(name))(x, y));
  return y[0] + y[1];
}

class Exceptions : public testing::Test {
  void SetUp() override { std::feclearexcept(FE_ALL_EXCEPT); }
  void TearDown() override { std::fesetenv(FE_DFL_ENV); }
};

TEST_F(Exceptions, MaskedLanesRaiseNoFlag) {
  EXPECT_EQ(callOnZeros(loadInverses(), "guarded"), 1);
  EXPECT_EQ(std::fetestexcept(serious), 0);
}

TEST_F(Exceptions, HaltingAfterLoadingHaltsOnNoMaskedLane) {
  Module module = loadInverses();
  feenableexcept(serious);
  EXPECT_EQ(callOnZeros(module, "guarded"), 1);
  EXPECT_EQ(fegetexcept(), serious);
}

TEST_F(Exceptions, HaltingBeforeLoadingIsExact) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  feenableexcept(serious);
  Module module = loadInverses();
  EXPECT_EQ(callOnZeros(module, "guarded"), 1);
  EXPECT_EXIT(callOnZeros(module, "unguarded"), testing::KilledBySignal(SIGFPE), "");
}

} // namespace
} // namespace ompjit::test
