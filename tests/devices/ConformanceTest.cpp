// What Device.h promises, on every plugin.
#include "tests/devices/Fixture.h"

#include <numeric>

namespace ompjit::test {
namespace {

using Conformance = PluginTest;
using Ints = std::vector<int>;

TEST_P(Conformance, DescribesItself) {
  const DeviceInfo &info = device().info();
  EXPECT_EQ(info.name, GetParam() == "cpu" ? "cpu" : GetParam() + ":0");
  EXPECT_FALSE(info.model.empty());
  EXPECT_EQ(info.ownsMemory, GetParam() != "cpu");
  EXPECT_GE(info.computeUnits, 1U);
  EXPECT_GE(info.maxThreads, abi::maxTeamThreads);
  EXPECT_GT(info.memory, 0U);
}

TEST_P(Conformance, AlignsAllocationsAsAsked) {
  for (unsigned skew : {0, 4, 15}) {
    Result<void *> memory = device().allocate({100, "a", skew});
    ASSERT_OK(memory);
    EXPECT_EQ(uintptr_t(*memory) % Allocation::alignment, skew);
    device().release(*memory);
  }
}

TEST_P(Conformance, NamesTheVariableThatDoesNotFit) {
  EXPECT_ERROR(device().allocate({SIZE_MAX - 3, "flux", 8}), OutOfMemory, "'flux'",
               device().info().name);
  EXPECT_EQ(download(upload(Ints{7}), 1), Ints{7});
}

TEST_P(Conformance, CopiesOfAnySizeArriveWhole) {
  for (size_t count : {1, 1000, (2 << 20) / 4, (19 << 20) / 4 + 3}) {
    Ints values(count);
    std::iota(values.begin(), values.end(), int(count));
    EXPECT_TRUE(download(upload(values), count) == values) << count;
  }
  EXPECT_OK(device().copyIn(nullptr, nullptr, 0));
  EXPECT_OK(device().copyOut(nullptr, nullptr, 0));
}

TEST_P(Conformance, FillsMemory) {
  int *memory = upload(Ints(4, 7));
  ASSERT_OK(device().fill(memory + 1, 0xff, 2 * sizeof(int)));
  ASSERT_OK(device().fill(nullptr, 0, 0));
  EXPECT_EQ(download(memory, 4), (Ints{7, -1, -1, 7}));
}

TEST_P(Conformance, CopiesRowsWithAPitchOnEachSide) {
  auto copy = [&](Rows::Direction direction, int *to, size_t toPitch, int *from, size_t fromPitch) {
    return device().copyRows({direction, reinterpret_cast<char *>(to),
                              reinterpret_cast<char *>(from), sizeof(int), 4, toPitch * sizeof(int),
                              fromPitch * sizeof(int)});
  };
  Ints given{1, 2, 3, 4}, taken(8);
  int *first = upload(Ints(12)), *second = upload(Ints(16));
  ASSERT_OK(copy(Rows::In, first, 3, given.data(), 1));
  ASSERT_OK(copy(Rows::Within, second, 4, first, 3));
  ASSERT_OK(copy(Rows::Out, taken.data(), 2, second, 4));
  EXPECT_EQ(taken, (Ints{1, 0, 2, 0, 3, 0, 4, 0}));
}

TEST_P(Conformance, ACopyInHasConsumedItsSource) {
  // Enough small copies to go round any ring of staging memory.
  constexpr size_t rounds = 200, count = 15000;
  int *memory = upload(Ints(rounds * count));
  Ints source(count);
  for (size_t round = 0; round < rounds; ++round) {
    std::ranges::fill(source, int(round));
    ASSERT_OK(device().copyIn(memory + round * count, source.data(), count * sizeof(int)));
  }
  for (size_t round = 0; round < rounds; ++round)
    ASSERT_TRUE(download(memory + round * count, count) == Ints(count, int(round))) << round;
}

TEST_P(Conformance, CopiesWithinAndBetweenDevices) {
  auto kernel = load("add", 3);
  int *from = upload(Ints{1, 2}), *to = upload(Ints(2));
  ASSERT_OK(launch({kernel.get()}, {uint64_t(from), 2, 10}));
  for (unsigned number = 0; number < set.devices.size(); ++number) {
    int *other = upload(Ints(2), number);
    ASSERT_OK(device(number).copyFrom(other, device(), from, 2 * sizeof(int)));
    EXPECT_EQ(download(other, 2, number), (Ints{11, 12}));
  }
  ASSERT_OK(device().copyWithin(to, from + 1, sizeof(int)));
  EXPECT_EQ(download(to, 2), (Ints{12, 0}));
}

TEST_P(Conformance, CopiesToAndFromOtherPlugins) {
  for (const char *name : {"cpu", "sim"}) {
    DeviceSet other = *openDevices(name, {});
    Device &far = *other.devices[0];
    void *middle = *far.allocate({8});
    int *back = upload(Ints(2));
    ASSERT_OK(far.copyFrom(middle, device(), upload(Ints{3, 4}), 8));
    ASSERT_OK(device().copyFrom(back, far, middle, 8));
    far.release(middle);
    EXPECT_EQ(download(back, 2), (Ints{3, 4}));
  }
}

TEST_P(Conformance, EveryThreadOfAGridRunsOnce) {
  auto kernel = load("add", 3);
  int *values = upload(Ints(1000));
  int total = 0;
  for (auto [teams, threads] : {std::pair(1U, 1U), {7, 1}, {1, 5}, {3, 4}, {100, 2}}) {
    ASSERT_OK(launch({kernel.get(), teams, threads}, {uint64_t(values), 1000, teams}));
    total += int(teams);
  }
  EXPECT_EQ(download(values, 1000), Ints(1000, total));
}

TEST_P(Conformance, RefusesAnImpossibleGrid) {
  auto kernel = load("add", 3);
  for (auto [teams, threads] : {std::pair(0U, 1U), {1, 0}, {1, device().info().maxThreads + 1}})
    EXPECT_ERROR(launch({kernel.get(), teams, threads}, {0, 0, 0}), Device, "cannot launch");
}

TEST_P(Conformance, PassesAnyNumberOfSlots) {
  constexpr size_t mostDirect = abi::maxDirectSlots - abi::headerSlots;
  for (size_t slots : {size_t(3), mostDirect, mostDirect + 1, size_t(3000)}) {
    if (GetParam() == "omptarget" && driver && slots == 3000)
      continue; // It has the image of the case before, whose body the mock has bound already.
    auto kernel = load("sumSlots", slots);
    uint64_t *result = upload(std::vector<uint64_t>(1)), count = slots - 2;
    std::vector<uint64_t> own{uint64_t(result), count};
    for (uint64_t i = 1; i <= count; ++i)
      own.push_back(i);
    ASSERT_OK(launch({kernel.get()}, own));
    ASSERT_OK(launch({.kernel = kernel.get(), .aside = true}, own));
    EXPECT_EQ(download(result, 1)[0], count * (count + 1)) << slots;
  }
}

TEST_P(Conformance, ScratchGrowsWithTheGrid) {
  auto kernel = load("sumTeams", 1, {.scratchPerTeam = 8});
  for (bool aside : {false, true})
    for (uint32_t teams : {3, 500, 2}) {
      uint64_t *result = upload(std::vector<uint64_t>(1));
      ASSERT_OK(
          launch({.kernel = kernel.get(), .teams = teams, .aside = aside}, {uint64_t(result)}));
      EXPECT_EQ(download(result, 1)[0], teams * (teams - 1) / 2);
    }
}

TEST_P(Conformance, RefusesScratchPastAllMemory) {
  auto kernel = load("sumTeams", 1, {.scratchPerTeam = uint64_t(1) << 61});
  EXPECT_ERROR(launch({kernel.get(), 8}, {0}), OutOfMemory, "no room");
}

TEST_P(Conformance, TeamsShareMemoryAcrossBarriers) {
  if (driver)
    GTEST_SKIP() << "a kernel in C++ runs a team's threads one after another";
  auto kernel = load("relay", 2, {.teamMemory = 64});
  int *errors = upload(Ints(1)), *sizes = upload(Ints(5));
  ASSERT_OK(launch({kernel.get(), 5, 6}, {uint64_t(errors), uint64_t(sizes)}));
  EXPECT_EQ(download(errors, 1), Ints{0});
  EXPECT_EQ(download(sizes, 5), Ints(5, 6));
}

TEST_P(Conformance, KeepsTheHeapUntilAKernelStops) {
  if (!hasDeviceState())
    GTEST_SKIP() << "its kernels use the host's heap and print by themselves";
  Setting size("OMPJIT_HEAP_SIZE", "4096");
  auto kernel = load("greet", 2, {.usesHeap = true, .usesLog = true});
  uint64_t *left = upload(std::vector<uint64_t>(1));
  EXPECT_EQ(device().takeLog()->records, "");
  for (auto [stop, expected] : {std::pair(0U, 4080U), {1, 4064}, {0, 4080}}) {
    ASSERT_OK(launch({kernel.get()}, {stop, uint64_t(left)}));
    EXPECT_EQ(device().takeLog()->records.size(), 5U);
    EXPECT_EQ(download(left, 1)[0], expected);
  }
}

TEST_P(Conformance, RefusesABadHeapSize) {
  if (!hasDeviceState())
    GTEST_SKIP() << "its kernels use the host's heap";
  auto kernel = load("greet", 2, {.usesHeap = true, .usesLog = true});
  for (const char *text : {"lots", "-1", "0", "68719476737"}) {
    Setting size("OMPJIT_HEAP_SIZE", text);
    EXPECT_ERROR(launch({kernel.get()}, {0, 0}), Input, "OMPJIT_HEAP_SIZE", text);
  }
}

TEST_P(Conformance, WorksOnAfterARejectedImage) {
  Image image = imageOf("add", 3);
  image.bytes = "not an image";
  EXPECT_ERROR(device().load(image), Device, "cannot");
  auto kernel = load("add", 3);
  int *value = upload(Ints{1});
  ASSERT_OK(launch({kernel.get()}, {uint64_t(value), 1, 1}));
  EXPECT_EQ(download(value, 1), Ints{2});
}

TEST_P(Conformance, UnloadingAndReleasingWaitForLaunches) {
  int *kept = upload(Ints{1});
  void *passing = *device().allocate({4});
  ASSERT_OK(device().copyIn(passing, Ints{5}.data(), 4));
  {
    auto kernel = load("add", 3);
    ASSERT_OK(launch({kernel.get()}, {uint64_t(passing), 1, 100}));
    device().release(passing);
    int *reused = upload(Ints{7});
    ASSERT_OK(launch({kernel.get()}, {uint64_t(kept), 1, 1}));
    kernel.reset();
    EXPECT_EQ(download(reused, 1), Ints{7});
  }
  EXPECT_EQ(download(kept, 1), Ints{2});
}

TEST_P(Conformance, AKernelAsideFollowsEarlierWork) {
  auto kernel = load("add", 3);
  int *value = upload(Ints{1});
  ASSERT_OK(launch({kernel.get()}, {uint64_t(value), 1, 10}));
  ASSERT_OK(launch({.kernel = kernel.get(), .aside = true}, {uint64_t(value), 1, 100}));
  EXPECT_EQ(download(value, 1), Ints{111});
}

TEST_P(Conformance, ReportsEveryKernelWithItsTime) {
  std::vector<uint64_t> tags;
  Event::Clock::time_point start = Event::Clock::now() - std::chrono::seconds(1);
  device().activity.listener = [&](const Event &event) {
    EXPECT_STREQ(event.name, "addKernel");
    EXPECT_GT(event.start, start);
    EXPECT_GE(event.duration.count(), 0);
    tags.push_back(event.tag);
  };
  auto kernel = load("add", 3);
  std::vector<uint64_t> expected(1500);
  std::iota(expected.begin(), expected.end(), 0);
  for (uint64_t tag : expected)
    ASSERT_OK(launch({.kernel = kernel.get(), .tag = tag}, {0, 0, 0}));
  ASSERT_OK(device().wait());
  EXPECT_EQ(tags, expected);
}

TEST_P(Conformance, AKernelSeesMappedData) {
  auto kernel = load("add", 3);
  Ints values{1, 2, 3};
  MapEntry entry = entryOf(values.data(), 3, To | From);
  ASSERT_OK(device().data().enter({&entry, 1}));
  ASSERT_OK(launch({kernel.get(), 2}, {uint64_t(entry.device), 3, 1}));
  ASSERT_OK(exit({entry}));
  EXPECT_EQ(values, (Ints{2, 3, 4}));
}

ON_PLUGINS(Conformance, "cpu", "sim", "cuda", "hip", "omptarget");

} // namespace
} // namespace ompjit::test
