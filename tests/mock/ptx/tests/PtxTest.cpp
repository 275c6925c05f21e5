// The PTX interpreter, on code that owes nothing to ompjit: Clang's for Kernels.cu.
#include "tests/mock/testing/InterpreterTest.h"

#include <numeric>

namespace ompjit::mock {
namespace {

class Ptx : public InterpreterTest {
protected:
  Ptx()
      : InterpreterTest({MOCK_CUDA, "cuMemAlloc_v2", "cuMemFree_v2", "cuModuleLoadDataEx",
                         "cuModuleGetFunction", "cuLaunchKernel", "cuStreamSynchronize"},
                        concat(PTX_FOLDER, "/Kernels-", GetParam(), ".ptx"), count,
                        count * formulas::mostResults) {}

  void open() override {
    void *context = nullptr;
    driver.machine.computeUnits = 2;
    call("cuInit", 0);
    call("cuDevicePrimaryCtxRetain", &context, 0);
    call("cuCtxSetCurrent", context);
  }
};

TEST_P(Ptx, ComputesWhatTheHostDoes) { compare("exact", formulas::exact, 0); }

TEST_P(Ptx, RunsLibdevice) {
  if (image.find("doubleMath") == std::string::npos)
    GTEST_SKIP() << "libdevice comes with the CUDA toolkit, which is not installed";
  compare("singleMath", formulas::singleMath, 1e-6);
  compare("doubleMath", formulas::doubleMath, 4e-15);
}

TEST_P(Ptx, RoundsAsAsked) {
  ASSERT_EQ(run("roundings"), ok) << messages;
  EXPECT_EQ(first(count), std::vector<double>(count, 1));
}

TEST_P(Ptx, SumsThroughSharedMemory) {
  ASSERT_EQ(run("treeSum"), ok) << messages;
  EXPECT_NEAR(out[0], std::accumulate(in.begin(), in.end(), 0.0), 1e-11);
}

TEST_P(Ptx, ShufflesAndVotes) {
  ASSERT_EQ(run("warps"), ok) << messages;
  for (int i = 0; i < count; ++i) {
    int lane = i % 32;
    std::vector<double> wanted{lane * (lane + 1) / 2.0,
                               double(lane ^ 5),
                               double(lane % 8 < 5 ? lane + 3 : lane),
                               0x49249249,
                               double(15U << (lane & ~3)),
                               lane % 2 * 256.0,
                               28};
    ASSERT_EQ(first(7, 7 * i), wanted) << i;
  }
}

TEST_P(Ptx, HasAtomicsOfEveryWidth) {
  ASSERT_EQ(run("atomics"), ok) << messages;
  EXPECT_EQ(first(7), (std::vector<double>{count, count - 1, 0xfffff, 1 - count, count / 2.0, 77,
                                           count % 10}));
}

TEST_P(Ptx, LanesOfOneWarpTakeTurnsAtALock) {
  ASSERT_EQ(run("locked"), ok) << messages;
  EXPECT_EQ(out[0], count);
}

TEST_P(Ptx, RunsNoMoreTeamsAtOnceThanTheGpuHolds) {
  constexpr int resident = 2 * 1536 / threads;
  EXPECT_EQ(run("gridBarrier", {resident}), ok) << messages;
  module = nullptr;
  expectFailure("gridBarrier", launchTimeout, "deadlock: all 24 resident teams", {resident + 1});
}

TEST_P(Ptx, FaultsWhereAGpuMight) {
  expectFailure("pastEnd", illegalAddress, "offset 8192 of an allocation of 8192 bytes");
  expectFailure("misaligned", misalignedAddress, "a store of 8 bytes");
  expectFailure("hostPointer", illegalAddress, "not a device address");
  expectFailure("pastShared", illegalAddress, "shared address");
  expectFailure("endlessRecursion", illegalAddress, "stack overflow");
  expectFailure("splitBarrier", illegalInstruction, "a divergent warp is at an aligned barrier");
}

TEST_P(Ptx, FindsRaces) {
  expectFailure("missingBarrier", launchFailed, "a race in team memory");
  expectFailure("lockedWithoutFences", launchFailed, "a race in global memory");
  expectFailure("lockedWithinTeams", launchFailed, "a race in global memory");
  EXPECT_EQ(run("lockedWithinTeams", {1}), ok) << messages;
  expectFailure("staleLoad", launchFailed, "a non-coherent load after a write");
}

TEST_P(Ptx, RefusesWhatItDoesNotKnow) {
  const std::string whole = image;
  for (const char *line : {"frobnicate.b32;", "fence.twice.gpu;", ".surprise 1;"}) {
    image = whole;
    image.insert(image.rfind("ret;"), line);
    expectFailure("exact", invalidPtx, "does not know");
  }
}

INSTANTIATE_TEST_SUITE_P(, Ptx, testing::Values("O0", "O2"),
                         [](const auto &test) { return test.param; });

} // namespace
} // namespace ompjit::mock
