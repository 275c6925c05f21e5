// The choice of grids, of constants and of whether to wake threads.
#include "devices/gpu/Driver.h"
#include "engine/offload/Grid.h"
#include "engine/offload/ThreadingChoice.h"
#include "engine/offload/Watch.h"

#include <algorithm>
#include <gtest/gtest.h>

namespace ompjit::engine {
namespace {

using Shape = std::pair<uint32_t, uint32_t>;

const devices::DeviceInfo cpu{
    .computeUnits = 8, .maxThreads = 1024, .maxTeams = INT32_MAX, .grid = {.hostThreads = true}};
const devices::DeviceInfo gpu{.target = {.kind = TargetKind::Nvptx, .warpWidth = 32},
                              .computeUnits = 100,
                              .maxThreads = 1024,
                              .maxTeams = INT32_MAX,
                              .grid = devices::gpu::gridPolicy};

Operand constant(int64_t number) { return {Operand::Constant, number}; }

GridClauses loopOf(int64_t lower, int64_t upper, int64_t step = 1) {
  return {.defaultThreads = true,
          .loop = {{constant(lower), constant(upper), constant(step), true}}};
}

constexpr HostThreads untouched{.wanted = 8, .limit = INT32_MAX, .isKnown = false};

template <HostThreads Host = untouched>
Grid gridFor(const devices::DeviceInfo &device, KernelMode mode, const GridClauses &clauses,
             uint64_t scratch = 0) {
  Grid grid({mode, clauses, nullptr, GridSettings(), false, [](unsigned) { return Host; }}, device);
  devices::LoadedKernel kernel(Image{.scratchPerTeam = scratch});
  kernel.maxThreads = 1024;
  grid.fitTo(kernel);
  return grid;
}

Shape shapeOf(const Grid &grid) { return {grid.teams, grid.threads}; }

TEST(Grid, CountsLoopsOfEitherDirection) {
  EXPECT_EQ(gridFor(cpu, KernelMode::Spmd, loopOf(10, 1, -3)).iterations, 4U);
  EXPECT_EQ(gridFor(cpu, KernelMode::Spmd, loopOf(1, 0)).iterations, 0U);
  EXPECT_FALSE(gridFor(cpu, KernelMode::Spmd, loopOf(1, int64_t{1} << 31)).narrow);
}

TEST(Grid, GivesACpuOneThreadATeam) {
  EXPECT_EQ(shapeOf(gridFor(cpu, KernelMode::Spmd, loopOf(1, 1000))), Shape(8, 1));
  EXPECT_EQ(shapeOf(gridFor(cpu, KernelMode::Spmd, loopOf(1, 3))), Shape(3, 1));
  EXPECT_EQ(shapeOf(gridFor(cpu, KernelMode::Parallel, loopOf(1, 1000))), Shape(1, 8));
  EXPECT_EQ(shapeOf(gridFor(cpu, KernelMode::Generic, loopOf(1, 2))), Shape(2, 4));
}

TEST(Grid, KeepsAGpusThreadCountFromACpu) {
  GridClauses clauses = loopOf(1, 100'000);
  clauses.defaultThreads = false;
  clauses.numThreads = {constant(4)};
  EXPECT_EQ(shapeOf(gridFor(cpu, KernelMode::Spmd, clauses)), Shape(2, 4));
  clauses.numThreads = {constant(512)};
  EXPECT_EQ(shapeOf(gridFor(cpu, KernelMode::Spmd, clauses)), Shape(8, 1));
  EXPECT_EQ(gridFor(gpu, KernelMode::Spmd, clauses).threads, 512U);
}

TEST(Grid, CoversALoopOnAGpuUnlessItReduces) {
  EXPECT_EQ(shapeOf(gridFor(gpu, KernelMode::Spmd, loopOf(1, 1 << 20))), Shape(4096, 256));
  EXPECT_EQ(shapeOf(gridFor(gpu, KernelMode::Spmd, loopOf(1, 1 << 20), 8)), Shape(800, 256));
  EXPECT_EQ(shapeOf(gridFor(gpu, KernelMode::Spmd, loopOf(1, 320))), Shape(10, 32));
  EXPECT_EQ(shapeOf(gridFor(gpu, KernelMode::Teams, loopOf(1, 50))), Shape(50, 1));
}

Grid gridFor(const GridClauses &clauses, const Image &image, unsigned bestThreads = 256) {
  struct Kernel : devices::LoadedKernel {
    using LoadedKernel::LoadedKernel;
    unsigned residentTeams(unsigned) const override { return 300; }
  } kernel(image);
  kernel.maxThreads = 256;
  kernel.bestThreads = bestThreads;
  Grid grid({KernelMode::Spmd, clauses, nullptr, GridSettings()}, gpu);
  grid.fitTo(kernel);
  return grid;
}

TEST(Grid, DescribesOnlyLoopsThatFillAGpu) {
  EXPECT_EQ(gridFor(loopOf(1, 5000), {}).shape, LoopShape());
  EXPECT_EQ(gridFor(loopOf(1, 200'000), {}).shape, LoopShape(256));
  EXPECT_EQ(gridFor(loopOf(1, 1 << 20), {}).shape, LoopShape(256, true));
  GridClauses nest = loopOf(1, 40);
  nest.loop.insert(nest.loop.end(), 2, loopOf(2, 63).loop[0]);
  EXPECT_EQ(gridFor(nest, {}).shape, LoopShape(256, false, 0b110));
  EXPECT_EQ(shapeOf(gridFor(nest, {.noLoop = NoLoopGrid{1, {1, 8, 32}}})), Shape(40 * 8 * 2, 256));
}

TEST(Grid, FollowsOccupancyUnlessTheBitsWouldChange) {
  GridClauses loop = loopOf(1, 1 << 20);
  EXPECT_EQ(shapeOf(gridFor(loop, {.noLoop = NoLoopGrid()}, 128)), Shape(8192, 128));
  EXPECT_EQ(shapeOf(gridFor(loop, {.noLoop = NoLoopGrid(4)}, 128)), Shape(1024, 256));
  EXPECT_EQ(shapeOf(gridFor(loop, {.gathersAtomics = true}, 128)), Shape(300, 256));
  EXPECT_EQ(shapeOf(gridFor(loop, {.scratchPerTeam = 8}, 128)), Shape(800, 256));
}

TEST(Grid, LeavesRoomOnTheHeapForTheCopiesOfAReduction) {
  EXPECT_EQ(gridFor(loopOf(1, 1 << 20), {.scratchPerTeam = 16, .heapPerThread = 1}).teams, 200U);
  EXPECT_EQ(gridFor(loopOf(1, 1 << 20), {.scratchPerTeam = 16, .heapPerThread = 80'000}).teams,
            13U);
}

TEST(Grid, RunsInOrderOnlyWhenClausesAskForOneThread) {
  GridClauses clauses = loopOf(1, 1);
  EXPECT_FALSE(gridFor(cpu, KernelMode::Spmd, clauses).inOrder);
  clauses.teamsIf = clauses.parallelIf = constant(0);
  EXPECT_TRUE(gridFor(gpu, KernelMode::Spmd, clauses).inOrder);
}

constexpr HostThreads setToOne{1, INT32_MAX, true}, oneCore{1, INT32_MAX, false},
    nested{8, 1, false}, setToMany{80, INT32_MAX, true};

TEST(Grid, RunsInOrderWhenAControlVariableLeavesOneThread) {
  GridClauses loop = loopOf(1, 1000);
  for (KernelMode mode : {KernelMode::Parallel, KernelMode::Generic}) {
    EXPECT_TRUE(gridFor<setToOne>(cpu, mode, loop).inOrder);
    EXPECT_TRUE(gridFor<nested>(cpu, mode, loop).inOrder);
    EXPECT_FALSE(gridFor<oneCore>(cpu, mode, loop).inOrder);
    EXPECT_FALSE(gridFor<setToOne>(gpu, mode, loop).inOrder) << "a GPU has its own variables";
  }
  EXPECT_FALSE(gridFor<setToOne>(cpu, KernelMode::Spmd, loop).inOrder) << "the league is free";
  loop.numTeams = constant(4);
  EXPECT_FALSE(gridFor<setToOne>(cpu, KernelMode::Spmd, loop).inOrder) << "so are its shares";
  loop.distSchedule = true;
  EXPECT_TRUE(gridFor<setToOne>(cpu, KernelMode::Spmd, loop).inOrder);
}

TEST(Grid, KnowsWhenTheProgramFixedTheThreads) {
  GridClauses loop = loopOf(1, 3);
  EXPECT_FALSE(gridFor(cpu, KernelMode::Parallel, loop).knownThreads);
  Grid many = gridFor<setToMany>(cpu, KernelMode::Parallel, loop);
  EXPECT_TRUE(many.knownThreads);
  EXPECT_EQ(shapeOf(many), Shape(1, 80));
  EXPECT_FALSE(gridFor(gpu, KernelMode::Spmd, loop).knownThreads);
  loop.threadLimits = {constant(64)};
  EXPECT_TRUE(gridFor(gpu, KernelMode::Spmd, loop).knownThreads);
}

TEST(Grid, KeepsTheDefaultThreadsBesideALargerRegion) {
  GridClauses clauses{.numThreads = {constant(4)}, .defaultThreads = true};
  Grid grid = gridFor<setToOne>(cpu, KernelMode::Parallel, clauses);
  EXPECT_EQ(grid.threads, 4U);
  EXPECT_EQ(grid.defaultThreads, 1U);
}

TEST(Grid, AssumesNothingOfBoundsThatMayDiffer) {
  Grid grid({KernelMode::Spmd, loopOf(1, 0), nullptr, GridSettings(), true}, gpu);
  EXPECT_FALSE(grid.counted || grid.narrow || grid.anyLeague);
}

/// The variants that a run of launches asks for, as "launch:slots". Slot 0 is a shape, 1 a scalar.
std::string variantsFor(int launches, const std::function<std::array<uint64_t, 2>(int)> &slotsAt) {
  Watch watch;
  watch.add(0, true);
  watch.add(1, false);
  std::vector<std::vector<Constant>> variants;
  std::string log;
  for (int launch = 0; launch < launches; ++launch) {
    std::array<uint64_t, 2> slots = slotsAt(launch);
    std::vector<Constant> current;
    for (const std::vector<Constant> &variant : variants)
      if (variant.size() > current.size() &&
          std::ranges::all_of(variant, [&](Constant one) { return slots[one.slot] == one.value; }))
        current = variant;
    if (std::vector<Constant> next = watch.observe(slots.data(), 16, current); !next.empty()) {
      log += std::to_string(launch) + ":";
      for (Constant one : next)
        log += std::to_string(one.slot);
      log += " ";
      variants.push_back(next);
    }
  }
  return log;
}

using Slots = std::array<uint64_t, 2>;

TEST(Watch, FixesWhatStaysTheSame) {
  EXPECT_EQ(variantsFor(200, [](int) { return Slots{5, 7}; }), "16:01 ");
  EXPECT_EQ(variantsFor(200, [](uint64_t step) { return Slots{5, step}; }), "16:0 ");
  EXPECT_EQ(variantsFor(200, [](uint64_t step) { return Slots{step, step}; }), "");
}

TEST(Watch, GivesUpOnAScalarThatChangesSlowly) {
  EXPECT_EQ(variantsFor(1000, [](uint64_t step) { return Slots{5, step / 50}; }), "16:01 66:0 ");
}

TEST(Watch, FollowsTheProblemToANewSize) {
  EXPECT_EQ(variantsFor(100, [](uint64_t step) { return Slots{step / 50, step / 50}; }),
            "16:01 66:01 ");
}

bool settlesOnCaller(ThreadingChoice &threading, double spread, double alone) {
  ThreadingChoice::Plan plan;
  for (int launch = 0; launch < 30; ++launch)
    if (plan = threading.plan(100, true); plan.timed)
      threading.record(100, plan, plan.onCaller ? alone : spread);
  return plan.onCaller;
}

TEST(ThreadingChoice, WakesThreadsOnlyWhenThatIsFaster) {
  ThreadingChoice tiny, large;
  EXPECT_TRUE(settlesOnCaller(tiny, 2e-6, 1e-7));
  EXPECT_FALSE(settlesOnCaller(large, 1e-5, 2e-5));
  EXPECT_FALSE(settlesOnCaller(tiny, 1e-3, 2e-3)) << "the same loop has become heavy";
}

} // namespace
} // namespace ompjit::engine
