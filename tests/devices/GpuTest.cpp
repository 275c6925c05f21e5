// What the `cuda` and `hip` plugins ask of their drivers, and what they do when those fail.
#include "tests/devices/Fixture.h"

#include <filesystem>
#include <latch>
#include <thread>

namespace ompjit::test {
namespace {

using Ints = std::vector<int>;

class Gpu : public PluginTest {
protected:
  std::string pick(const char *cuda, const char *hip) { return GetParam() == "cuda" ? cuda : hip; }
  std::string allocation() { return pick("cuMemAlloc_v2", "hipMalloc"); }

  /// Calls the driver as the application would.
  template <typename... Arguments>
  int call(const std::string &function, Arguments... arguments) {
    void *library = dlopen(GetParam() == "cuda" ? MOCK_CUDA : MOCK_HIP, RTLD_NOW);
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(library, function.c_str()))(arguments...);
  }

  std::unique_ptr<LoadedKernel> loadWith(const std::string &name,
                                         std::function<int(const mock::Grid &)> body) {
    Image image = imageOf(name, 0);
    driver->define(image.entry, std::move(body));
    return *device().load(image);
  }

  Image withStack(size_t bytes, Image needs = {}) {
    return imageOf("add", 3, std::move(needs), bytes);
  }
};

TEST_P(Gpu, OpeningStartsNoContext) {
  EXPECT_EQ(set.devices.size(), 2U);
  EXPECT_EQ(device().info().target,
            GetParam() == "cuda"
                ? (TargetDescription{TargetKind::Nvptx, "sm_90", 32, 87})
                : (TargetDescription{TargetKind::Amdgpu, "gfx90a:sramecc+:xnack-", 64, 5}));
  EXPECT_OK(device().wait());
  EXPECT_EQ(driver->liveResources(), 0U);
}

TEST_P(Gpu, ALaunchOnResidentDataIsOneDriverCall) {
  auto kernel = load("add", 3, {.scratchPerTeam = 8, .usesState = true});
  Ints values(10);
  MapEntry entry = entryOf(values.data(), 10, To | From);
  ASSERT_OK(enter({entry}));
  auto step = [&] {
    ASSERT_OK(device().data().enter({&entry, 1}));
    ASSERT_OK(
        launch({kernel.get(), kernel->residentTeams(256), 256}, {uint64_t(entry.device), 10, 1}));
    ASSERT_OK(exit({entry}));
  };
  step();
  uint64_t before = driver->calls();
  for (int i = 0; i < 20; ++i)
    step();
  EXPECT_EQ(driver->calls() - before, 20U);

  ASSERT_OK(device().wait());
  before = driver->calls();
  ASSERT_OK(device().wait());
  EXPECT_EQ(driver->calls(), before);
  EXPECT_EQ(peek(values[9]), 21);
}

TEST_P(Gpu, ReadsAKernelsLimits) {
  auto kernel = load("add", 3);
  EXPECT_EQ(kernel->maxThreads, 512U);
  EXPECT_EQ(kernel->bestThreads, 512U);
  EXPECT_EQ(kernel->registers, 24U);
  EXPECT_EQ(kernel->residentTeams(250), 6U * 20);
  EXPECT_ERROR(launch({kernel.get(), 1, 513}, {0, 0, 0}), Device, "512 threads");
}

TEST_P(Gpu, FillsAndCopiesRowsWithOneDriverCall) {
  constexpr size_t rows = 100;
  auto *memory = reinterpret_cast<char *>(upload(Ints(2 * rows)));
  std::string fill = pick("cuMemsetD8Async", "hipMemsetD8Async");
  std::string copy = pick("cuMemcpy2DAsync_v2", "hipMemcpy2DAsync");
  Rows spread{Rows::Within, memory + 4 * rows, memory, 1, rows, 4, 1};
  ASSERT_OK(device().fill(memory, 1, rows));
  ASSERT_OK(device().copyRows(spread));
  EXPECT_EQ(driver->calls(fill), 1U);
  EXPECT_EQ(driver->calls(copy), 1U);
  EXPECT_EQ(download(reinterpret_cast<int *>(spread.to), rows), Ints(rows, 1));

  // A pitch that the driver refuses is copied row by row.
  ASSERT_OK(device().fill(memory, 2, rows));
  driver->fail(copy, 1);
  ASSERT_OK(device().copyRows(spread));
  EXPECT_EQ(download(reinterpret_cast<int *>(spread.to), rows), Ints(rows, 2));
}

TEST_P(Gpu, TellsItsOwnMemoryFromTheApplications) {
  void *theirs = nullptr;
  int *ours = upload(Ints(4));
  ASSERT_EQ(call(allocation(), &theirs, sizeof(int)), 0);
  for (void *memory : {theirs, static_cast<void *>(ours + 1)}) {
    int host = 0;
    MapEntry entry = entryOf(&host, 1, 0);
    ASSERT_OK(device().data().associate(&host, memory, sizeof host, "host"));
    ASSERT_OK(device().data().enter({&entry, 1}));
    EXPECT_EQ(entry.foreign, memory == theirs);
    ASSERT_OK(device().data().disassociate(&host));
  }
  ASSERT_EQ(call(pick("cuMemFree_v2", "hipFree"), theirs), 0);
}

TEST_P(Gpu, LeavesNoErrorForTheApplicationToFind) {
  if (GetParam() == "cuda")
    GTEST_SKIP() << "CUDA's driver keeps no last error";
  void *unused = nullptr;
  driver->fail(allocation(), 2);
  ASSERT_EQ(call(allocation(), &unused, sizeof(int)), 2);
  ASSERT_EQ(call("hipGetLastError"), 2);

  // The first try fails, and the second has the idle block's room.
  device().release(*device().allocate({1000}));
  driver->fail(allocation(), 2);
  upload(Ints(1));
  EXPECT_EQ(call("hipGetLastError"), 0);

  auto kernel = load("add", 3);
  driver->fail("hipModuleLaunchKernel", 400);
  ASSERT_OK(launch({kernel.get()}, {0, 0, 0}));
  EXPECT_EQ(call("hipGetLastError"), 0);
}

TEST_P(Gpu, ReusesReleasedMemory) {
  for (size_t bytes = 3000; bytes < 3100; ++bytes)
    device().release(*device().allocate({bytes}));
  EXPECT_EQ(driver->calls(allocation()), 1U);
}

TEST_P(Gpu, GivesIdleMemoryBackBeforeItRunsOut) {
  driver->machine.memory = 64 << 20;
  open();
  device().release(*device().allocate({6 << 20}));
  ASSERT_OK(device().allocate({62 << 20}));
  EXPECT_ERROR(device().allocate({6 << 20, "flux"}), OutOfMemory, "'flux'", "6291456 bytes");
}

TEST_P(Gpu, TheDefaultHeapShrinksToFit) {
  driver->machine.memory = 100 << 20;
  open();
  auto kernel = load("greet", 2, {.usesHeap = true, .usesLog = true});
  uint64_t *left = upload(std::vector<uint64_t>(1));
  ASSERT_OK(launch({kernel.get()}, {0, uint64_t(left)}));
  EXPECT_EQ(download(left, 1)[0], (64U << 20) - 16);
}

TEST_P(Gpu, AFailureAtAnyCallLeavesNoHalfMadeMapping) {
  struct {
    int *data;
    int bound;
  } record{};
  Ints values{1, 2};
  record.data = values.data();
  MapEntry pointee = entryOf(record.data, 2, To | From, "r%data");
  pointee.pointer = reinterpret_cast<void **>(&record.data);
  std::vector entries{entryOf(&record, 1, To, "r"), pointee};

  std::string copyIn = pick("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync");
  for (const auto &[function, skipped] : {std::pair(allocation(), 0),
                                          {allocation(), 1},
                                          {copyIn, 0},
                                          {copyIn, 1},
                                          {pick("cuStreamCreate", "hipStreamCreateWithFlags"), 0},
                                          {pick("cuMemHostAlloc", "hipHostMalloc"), 0},
                                          {pick("cuEventCreate", "hipEventCreateWithFlags"), 2}}) {
    SCOPED_TRACE(function);
    open();
    driver->fail(function, /*invalid value*/ 1, skipped);
    EXPECT_ERROR(enter(entries), Device, device().info().name + " cannot");
    EXPECT_FALSE(present(&record) || present(record.data));
    ASSERT_OK(enter(entries));
    EXPECT_EQ(peek(record).data, device().data().find(record.data));
  }

  poke(values[1], 5);
  driver->fail(pick("cuMemcpyDtoHAsync_v2", "hipMemcpyDtoHAsync"), 1);
  EXPECT_ERROR(exit(entries), Device, "'r%data'");
  ASSERT_OK(exit(entries));
  EXPECT_EQ(values, (Ints{1, 5}));
  EXPECT_FALSE(present(&record));
}

TEST_P(Gpu, AFailureWhileAKernelFirstNeedsTheStateIsMadeGood) {
  Setting size("OMPJIT_HEAP_SIZE", "4096");
  for (int skipped : {0, 1, 2}) {
    open();
    auto kernel = load("greet", 2, {.usesHeap = true, .usesLog = true});
    uint64_t *left = upload(std::vector<uint64_t>(1));
    driver->fail(pick("cuMemcpyHtoDAsync_v2", "hipMemcpyHtoDAsync"), 1, skipped);
    EXPECT_FALSE(launch({kernel.get()}, {0, uint64_t(left)}));
    ASSERT_OK(launch({kernel.get()}, {0, uint64_t(left)}));
    EXPECT_EQ(download(left, 1)[0], 4080U);
  }
}

TEST_P(Gpu, AFaultNamesTheLaunchesSinceTheLastWaitAndLosesTheDevice) {
  auto good = [](const mock::Grid &) { return 0; };
  auto early = loadWith("early", good), late = loadWith("late", good);
  auto wild = loadWith("wild", [](const mock::Grid &) { return 700; });
  SourceLocation first{"a.f90", 3, 1}, second{"a.f90", 9, 5}, third{"b.f90", 20, 5};
  ASSERT_OK(launch({.kernel = early.get(), .location = &first}, {}));
  ASSERT_OK(device().wait());
  ASSERT_OK(launch({.kernel = wild.get(), .location = &second}, {}));
  ASSERT_OK(launch({.kernel = late.get(), .location = &third}, {}));

  Status fault = device().wait();
  EXPECT_ERROR(fault, Fault, "a.f90:9:5: error: a kernel failed on " + GetParam() + ":0",
               "illegal address", "lateKernel at b.f90:20:5", "--sync");
  EXPECT_EQ(fault.error().str().find("early"), std::string::npos);
  int value = 0;
  EXPECT_ERROR(launch({early.get()}, {}), Fault, "is lost");
  EXPECT_ERROR(enter({entryOf(&value, 1, To)}), Fault, "is lost");
  EXPECT_EQ(download(upload(Ints{4}, 1), 1, 1), Ints{4});
}

TEST_P(Gpu, AFaultAsideNamesItsKernel) {
  auto wild = loadWith("wild", [](const mock::Grid &) { return 700; });
  SourceLocation location{"a.f90", 9, 5};
  EXPECT_ERROR(launch({.kernel = wild.get(), .location = &location, .aside = true}, {}), Fault,
               "a.f90:9:5: error", "wildKernel");
}

TEST_P(Gpu, KernelsAsideRunAtTheSameTime) {
  // Each kernel ends only once the other has begun.
  std::latch both(2);
  auto kernel = loadWith("meet", [&](const mock::Grid &) {
    both.arrive_and_wait();
    return 0;
  });
  auto run = [&] { EXPECT_OK(launch({.kernel = kernel.get(), .aside = true}, {})); };
  std::jthread other(run);
  run();
}

TEST_P(Gpu, LeavesTheApplicationsContextCurrent) {
  auto kernel = load("add", 3);
  int *value = upload(Ints{1});
  ASSERT_OK(launch({kernel.get()}, {uint64_t(value), 1, 1}));

  // The application turns to the other GPU.
  intptr_t own = 1, seen = 0;
  if (GetParam() == "cuda")
    ASSERT_EQ(call("cuDevicePrimaryCtxRetain", &own, 1), 0);
  ASSERT_EQ(call(pick("cuCtxSetCurrent", "hipSetDevice"), own), 0);
  ASSERT_OK(launch({kernel.get()}, {uint64_t(value), 1, 1}));
  EXPECT_EQ(download(value, 1), Ints{3});
  ASSERT_EQ(call(pick("cuCtxGetCurrent", "hipGetDevice"), &seen), 0);
  EXPECT_EQ(seen, own);

  ASSERT_EQ(call(pick("cuCtxSetCurrent", "hipSetDevice"), intptr_t(0)), 0);
  if (GetParam() == "cuda")
    ASSERT_EQ(call("cuDevicePrimaryCtxRelease_v2", 1), 0);
}

TEST_P(Gpu, KeepsOrderWithTheApplicationsStream) {
  auto kernel = load("add", 3);
  int *source = upload(Ints{5}), *middle = upload(Ints{0});
  ASSERT_OK(device().wait());
  void *stream = nullptr;
  std::string copy = pick("cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync");
  ASSERT_EQ(call(pick("cuStreamCreate", "hipStreamCreateWithFlags"), &stream, 1), 0);

  ASSERT_EQ(call(copy, middle, source, sizeof(int), stream), 0);
  ASSERT_OK(device().orderAfter(stream));
  ASSERT_OK(launch({kernel.get()}, {uint64_t(middle), 1, 1}));
  EXPECT_EQ(download(middle, 1), Ints{6});
  ASSERT_EQ(call(pick("cuStreamDestroy_v2", "hipStreamDestroy"), stream), 0);
}

TEST_P(Gpu, RecursionGetsALargerStack) {
  driver->machine.memory = uint64_t(4) << 30;
  load("add", 3);
  EXPECT_EQ(driver->stackSize(0), 1024U);
  load("add", 3, {.unboundedStack = true});
  EXPECT_EQ(driver->stackSize(0), 8192U);
  Setting size("OMPJIT_STACK_SIZE", "20000");
  load("add", 3, {.unboundedStack = true});
  EXPECT_EQ(driver->stackSize(0), 20000U);

  ASSERT_OK(device().load(withStack(30000, {.unboundedStack = true})));
  EXPECT_EQ(driver->stackSize(0), 50000U) << "the kernel's own frame leaves no room";
  EXPECT_ERROR(device().load(withStack(400000, {.unboundedStack = true})), OutOfMemory,
               "OMPJIT_STACK_SIZE", "420000 bytes of stack");
}

TEST_P(Gpu, AFaultOfAKernelThatRecursesPointsToTheStack) {
  Image image = imageOf("deep", 0, {.unboundedStack = true});
  driver->define(image.entry, [](const mock::Grid &) { return 700; });
  auto kernel = *device().load(image);
  ASSERT_OK(launch({kernel.get()}, {}));
  EXPECT_ERROR(device().wait(), Fault, "a larger OMPJIT_STACK_SIZE");
}

TEST_P(Gpu, IdleMemoryMakesWayForStacks) {
  // The mock holds 30,720 threads, so a stack of 2 KiB takes 60 MiB.
  driver->machine.memory = 64 << 20;
  Setting size("OMPJIT_STACK_SIZE", "48");
  for (bool recurses : {false, true}) {
    open();
    device().release(*device().allocate({6 << 20}));
    auto kernel = device().load(withStack(recurses ? 2100 : 2048, {.unboundedStack = recurses}));
    ASSERT_OK(kernel);
    EXPECT_OK(launch({kernel->get()}, {0, 0, 0}));
  }
  auto large = *device().load(withStack(4096));
  EXPECT_ERROR(launch({large.get()}, {0, 0, 0}), OutOfMemory, "4096 bytes of stack");
}

TEST_P(Gpu, EveryErrorThatSpoilsTheContextLosesTheDevice) {
  for (int code : {226, 709, 721, 810, 911}) {
    open();
    driver->fail(allocation(), code);
    EXPECT_ERROR(device().allocate({8}), Fault, "is lost until");
    EXPECT_ERROR(device().allocate({8}), Fault, "is lost, since");
  }
}

TEST_P(Gpu, KeepsOrderWithTheDefaultStreamUnasked) {
  auto kernel = load("add", 3);
  int *source = upload(Ints{5}), *middle = upload(Ints{0}), *result = upload(Ints{0});
  std::string copy = pick("cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync");
  ASSERT_EQ(call(copy, middle, source, sizeof(int), nullptr), 0);
  ASSERT_OK(launch({kernel.get()}, {uint64_t(middle), 1, 1}));
  ASSERT_EQ(call(copy, result, middle, sizeof(int), nullptr), 0);
  EXPECT_EQ(download(result, 1), Ints{6});
}

TEST(GpuDeathTest, AGlobalDeviceOutlivesTheHipRuntime) {
  // In a new process, where the plugin is the first to open the runtime.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Setting path("LD_LIBRARY_PATH", std::filesystem::path(MOCK_HIP).parent_path().c_str());
  auto leaveOpen = [] {
    static DeviceSet global;
    global = *openDevices("hip", {});
    std::exit(!global.devices[0]->orderAfter(nullptr)); // That starts its stream.
  };
  EXPECT_EXIT(leaveOpen(), testing::ExitedWithCode(0), "^$");
}

ON_PLUGINS(Gpu, "cuda", "hip");

} // namespace
} // namespace ompjit::test
