// Tuning, and compilation in the background. Time here is the mock GPU's, or made up.
#include "engine/tuning/Background.h"
#include "engine/tuning/Contest.h"
#include "ompjit/ompjit.h"
#include "support/TemporaryFolder.h"
#include "tests/mock/Control.h"

#include <algorithm>
#include <future>
#include <gtest/gtest.h>
#include <random>
#include <sys/wait.h>
#include <thread>

namespace ompjit::engine {
namespace {

/// `timeOf` takes the number of a launch, and whether it is the challenger's.
Contest::Verdict hold(const std::function<double(int, bool)> &timeOf, bool warmsUp = false) {
  Contest contest(warmsUp);
  for (int launch = 0;; ++launch)
    if (Contest::Verdict verdict = contest.record(timeOf(launch, contest.isChallengersTurn()));
        verdict != Contest::Open)
      return verdict;
}

/// In how many of 1000 contests a challenger wins, where one launch in five is badly disturbed.
int winsAmidNoise(double ratio) {
  std::mt19937 random(1);
  auto uniform = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  auto timeOf = [&](int, bool isChallenger) {
    double disturbance = uniform() < 0.2 ? 2 * uniform() : 0;
    return (isChallenger ? ratio : 1) * (1 + 0.04 * uniform() + disturbance);
  };
  int wins = 0;
  for (int round = 0; round < 1000; ++round)
    wins += hold(timeOf) == Contest::Won;
  return wins;
}

TEST(Contest, SeesThroughNoise) {
  EXPECT_GT(winsAmidNoise(0.8), 850);
  EXPECT_LT(winsAmidNoise(1.1), 10);
}

TEST(Contest, IsNotFooledByWorkThatAlternatesOrShrinks) {
  for (bool warmsUp : {false, true})
    for (int period : {2, 3})
      for (int phase = 0; phase < period; ++phase)
        EXPECT_EQ(hold([&](int launch, bool) { return launch % period == phase ? 2 : 1; }, warmsUp),
                  Contest::Lost);
  EXPECT_EQ(hold([](int launch, bool) { return 1.0 / (launch + 1); }), Contest::Lost);
}

/// A job that runs until it is let go, and then tells whether its guard let it through.
struct HeldJob {
  HeldJob() { started->get_future().wait(); }

  std::shared_ptr<std::promise<void>> started = std::make_shared<std::promise<void>>();
  std::shared_ptr<std::promise<bool>> passed = std::make_shared<std::promise<bool>>();
  std::promise<void> release;
  std::optional<Background> job{
      std::in_place,
      [started = started, passed = passed,
       released = release.get_future().share()](const Background::Guard &guard) {
        started->set_value();
        released.wait();
        bool hasPassed = false;
        guard([&] { hasPassed = true; });
        passed->set_value(hasPassed);
      },
      Background::Urgency::Wanted};
};

TEST(Background, NobodyWaitsForAnAbandonedJob) {
  HeldJob held;
  held.job.reset();
  held.release.set_value();
  EXPECT_FALSE(held.passed->get_future().get());
}

TEST(Background, AChildProcessInheritsNoHalfDoneJob) {
  HeldJob held;
  std::jthread releaser([&] { held.release.set_value(); });
  if (pid_t child = fork(); child == 0) {
    Background next([](const Background::Guard &) {}, Background::Urgency::Wanted);
    next.finish();
    _exit(held.job->isDone() && next.isDone() ? 0 : 1);
  } else {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_TRUE(held.passed->get_future().get());
}

constexpr const char *source = R"(module work
contains
  subroutine twice(a, b, count)
    real(8) :: a(:), b(:)
    integer, value :: count
    do launch = 1, count
      !$omp target teams distribute parallel do
      do i = 1, size(a)
        a(i) = 2*b(i)
      end do
    end do
  end subroutine
end module)";

class Tuned : public testing::Test {
protected:
  using Vector = std::span<double>;

  /// Starts as a new process would, with the same cache.
  void open(EngineOptions options) {
    module.reset();
    options.cacheDirectory = cache.path;
    if (options.tuning.empty())
      options.tuning = "auto";
    engine = *Engine::create(options);
    module = *engine->loadString(source, "work.f90");
  }
  void launch(int count, size_t size = 1 << 17) {
    Vector to = Vector(a).first(size), from = Vector(b).first(size);
    ASSERT_TRUE((*module->find<void(Vector, Vector, int)>("twice"))(to, from, count));
  }
  std::vector<VariantReport> variants() { return engine->report().kernels.at(0).variants; }

  std::vector<double> a = std::vector(1 << 20, 0.0), b = std::vector(1 << 20, 1.0);
  TemporaryFolder cache = *TemporaryFolder::create();
  std::optional<Engine> engine;
  std::optional<Module> module;
};

TEST_F(Tuned, LittleWorkGetsQuickCodeUntilMoreComes) {
  open({.device = "cpu", .background = false});
  launch(1, 100);
  EXPECT_EQ(a[99], 2);
  launch(1, a.size());
  EXPECT_EQ(a.back(), 2);
  ASSERT_EQ(variants().size(), 2U);
  EXPECT_EQ(variants()[0].tuning, "quick=1");
  EXPECT_EQ(variants()[0].launches, 1U);
  EXPECT_GT(variants()[1].lanes, 0U);
}

TEST_F(Tuned, AKernelIsCompiledBeforeItsFirstLaunch) {
  if (Background::processors() == 1)
    GTEST_SKIP() << "no processor is idle";
  std::atomic<int> compiled = 0;
  open({.device = "cpu",
        .observer = [&](const Event &event) { compiled += event.name == "kernel twice_l7"; }});
  while (compiled < 2) // Both quickly and well.
    std::this_thread::yield();
  EXPECT_EQ(engine->statistics().kernelsCompiled, 0U);
  launch(1, a.size());
  EXPECT_EQ(engine->statistics().kernelsCompiled, 1U);
  EXPECT_EQ(engine->statistics().cacheHits, 0U);
  EXPECT_EQ(compiled, 2);
}

class TunedOnMock : public Tuned {
protected:
  /// A launch takes `cost` times ten seconds, beside which real time counts for nothing.
  void charge(const std::function<double(const mock::Grid &)> &cost) {
    driver.define("twice_l7", [=, this](const mock::Grid &grid) {
      costs.push_back(cost(grid));
      driver.pass(10'000 * costs.back());
      return 0;
    });
  }
  void SetUp() override {
    driver.reset();
    driver.pass(1);
  }
  void TearDown() override { EXPECT_EQ(driver.takeViolations(), std::vector<std::string>()); }

  static uint64_t batchOf(const mock::Grid &grid) { return (1 << 17) / grid.teams / grid.threads; }

  mock::Control &driver = mock::load(MOCK_CUDA);
  std::vector<double> costs; ///< Of each launch.
};

TEST_F(TunedOnMock, PicksTheFastestAndALaterRunStartsWithIt) {
  // The cost model takes 256 threads and a batch of 8.
  charge([](const mock::Grid &grid) {
    return (grid.threads == 128 ? 0.8 : 1) * (batchOf(grid) == 4 ? 0.5 : 1);
  });
  open({.device = "cuda", .background = false});
  launch(400);
  ASSERT_EQ(costs.size(), 400U) << "a kernel ran twice";
  EXPECT_EQ(costs.front(), 1);
  EXPECT_EQ(costs.back(), 0.4);
  std::vector<VariantReport> tried = variants();
  ASSERT_EQ(std::ranges::count(tried, true, &VariantReport::isChosen), 1);
  EXPECT_EQ(std::ranges::find(tried, true, &VariantReport::isChosen)->tuning,
            "threads=128,batch=4");
  EXPECT_NE(engine->report().str().find("[batch=4; 0.50 times the time]"), std::string::npos);

  costs.clear();
  open({.device = "cuda", .background = false});
  launch(100);
  EXPECT_EQ(costs, std::vector(100, 0.4));
  EXPECT_EQ(engine->statistics().kernelsCompiled, 0U);

  costs.clear();
  open({.device = "cuda", .tuning = "off", .background = false});
  launch(100);
  EXPECT_EQ(costs, std::vector(100, 1.0));
}

TEST_F(TunedOnMock, SlowerCandidatesCostUnderFivePercentWheneverTheRunEnds) {
  charge([](const mock::Grid &grid) { return grid.threads == 256 && batchOf(grid) == 8 ? 1 : 2; });
  open({.device = "cuda", .background = false});
  launch(400);
  double total = 0;
  for (size_t launches = 1; launches <= costs.size(); ++launches)
    ASSERT_LE(total += costs[launches - 1], 1.05 * static_cast<double>(launches));
  EXPECT_GT(total, 400) << "nothing was tried";
  EXPECT_EQ(costs.back(), 1);
}

TEST_F(TunedOnMock, ADamagedCacheOnlyCostsAnotherSearch) {
  charge([](const mock::Grid &grid) { return batchOf(grid) == 4 ? 0.5 : 1; });
  for (int run = 0; run < 2; ++run) {
    costs.clear();
    open({.device = "cuda", .background = false});
    launch(80);
    EXPECT_EQ(costs.front(), 1);
    EXPECT_EQ(std::ranges::count(variants(), "batch=4", &VariantReport::tuning), 1);
    for (const auto &entry : std::filesystem::directory_iterator(cache.path))
      std::filesystem::resize_file(entry, entry.file_size() / 2);
  }
}

TEST_F(TunedOnMock, LaunchesGoOnWhileAnExactVariantIsCompiled) {
  charge([](const mock::Grid &) { return 1; });
  std::promise<void> release;
  auto holdOthers = [released = release.get_future().share(),
                     launcher = std::this_thread::get_id()](const Event &event) {
    if (event.name == "read-kernel" && std::this_thread::get_id() != launcher)
      released.wait();
  };
  open({.device = "cuda", .observer = holdOthers, .tuning = "off"});
  launch(100);
  EXPECT_EQ(variants().size(), 1U);
  release.set_value();
  while (variants().size() == 1)
    launch(1);
  EXPECT_TRUE(variants().at(1).reason.starts_with("values that stayed the same"));
}

} // namespace
} // namespace ompjit::engine
