// Many host threads on one device. These also run under ThreadSanitizer.
#include "tests/devices/Fixture.h"

#include <thread>

namespace ompjit::test {
namespace {

using Ints = std::vector<int>;
constexpr int threads = 4, rounds = 40;

class Threads : public PluginTest {
protected:
  static void together(const std::function<void(int)> &body) {
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (int thread = 0; thread < threads; ++thread)
      running.emplace_back(body, thread);
  }
};

TEST_P(Threads, MapAndLaunchOnEveryDeviceAtOnce) {
  Image image = imageOf("add", 3);
  Ints shared(100, 1);
  together([&](int thread) {
    unsigned number = thread % set.devices.size();
    auto kernel = device(number).load(image);
    ASSERT_OK(kernel);
    Ints own(100);
    for (int round = 0; round < rounds; ++round) {
      std::vector entries{entryOf(own.data(), 100, To | From), entryOf(shared.data(), 100, To)};
      ASSERT_OK(device(number).data().enter(entries));
      ASSERT_OK(launch({.kernel = kernel->get(), .teams = 2, .aside = round % 2 == 1},
                       {uint64_t(entries[0].device), 100, 1}, number));
      ASSERT_OK(device(number).data().exit(entries));
    }
    EXPECT_EQ(own, Ints(100, rounds));
  });
  EXPECT_EQ(present(shared.data()), !device().info().ownsMemory);
}

TEST_P(Threads, EachLaunchHasItsOwnScratchAndIsReported) {
  std::atomic<int> reported = 0;
  device().activity.listener = [&](const Event &) { ++reported; };
  auto kernel = load("sumTeams", 1, {.scratchPerTeam = 8});
  uint64_t *sums = upload(std::vector<uint64_t>(threads));
  together([&](int thread) {
    for (int round = 0; round < rounds; ++round) {
      ASSERT_OK(launch({.kernel = kernel.get(), .teams = uint32_t(round + 1), .aside = thread < 2},
                       {uint64_t(sums + thread)}));
      ASSERT_OK(device().wait());
    }
  });
  constexpr uint64_t expected = (rounds - 1) * rounds * (rounds + 1) / 6;
  EXPECT_EQ(download(sums, threads), std::vector(threads, expected));
  EXPECT_EQ(reported, threads * rounds);
}

TEST_P(Threads, NoRecordOfTheLogIsLost) {
  if (!hasDeviceState())
    GTEST_SKIP() << "its kernels print by themselves";
  Setting size("OMPJIT_HEAP_SIZE", "65536");
  auto kernel = load("greet", 2, {.usesHeap = true, .usesLog = true});
  uint64_t *left = upload(std::vector<uint64_t>(1));
  std::atomic<size_t> logged = 0;
  together([&](int thread) {
    for (int round = 0; round < rounds; ++round) {
      ASSERT_OK(launch({.kernel = kernel.get(), .aside = thread < 2}, {0, uint64_t(left)}));
      logged += device().takeLog()->records.size();
    }
  });
  EXPECT_EQ(logged, 5U * threads * rounds);
}

TEST_P(Threads, BarriersOrderEachTeamsMemory) {
  if (driver)
    GTEST_SKIP() << "the mock runs a team's threads one after another";
  auto kernel = load("relay", 2, {.teamMemory = 64});
  int *errors = upload(Ints(1)), *sizes = upload(Ints(3 * threads));
  together([&](int thread) {
    ASSERT_OK(launch({kernel.get(), 3, 3}, {uint64_t(errors), uint64_t(sizes + 3 * thread)}));
  });
  EXPECT_EQ(download(errors, 1), Ints{0});
}

ON_PLUGINS(Threads, "cpu", "sim", "cuda", "hip", "omptarget");

} // namespace
} // namespace ompjit::test
