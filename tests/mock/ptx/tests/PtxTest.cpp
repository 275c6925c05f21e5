// The PTX interpreter, on code that owes nothing to ompjit: Clang's for Kernels.cu.
#include "tests/mock/Control.h"
#include "tests/mock/core/Support.h"
#include "tests/mock/ptx/tests/Formulas.h"

#include <cmath>
#include <fstream>
#include <gtest/gtest.h>
#include <numeric>

namespace ompjit::mock {
namespace {

constexpr int threads = 128, count = 1024;

class Ptx : public testing::TestWithParam<const char *> {
protected:
  Ptx() {
    for (int i = 0; i < count; ++i)
      in[i] = 9 * std::sin(i + 0.5);
    std::getline(std::ifstream(concat(PTX_FOLDER, "/Kernels-", GetParam(), ".ptx")), text, '\0');
  }
  ~Ptx() override { EXPECT_EQ(driver.takeViolations(), std::vector<std::string>()); }

  template <typename... Arguments>
  static int call(const char *function, Arguments... arguments) {
    void *address = dlsym(dlopen(MOCK_CUDA, RTLD_NOW), function);
    return reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
  }

  /// Returns the driver's result, and leaves what it printed in `messages`.
  int run(const char *name, int teams = count / threads) {
    void *context = nullptr, *module = nullptr, *kernel = nullptr, *none = nullptr;
    double *input = nullptr, *output = nullptr;
    int size = count;
    void *parameters[] = {&input, &output, &size};
    driver.reset();
    driver.machine.computeUnits = 2;
    call("cuInit", 0);
    call("cuDevicePrimaryCtxRetain", &context, 0);
    call("cuCtxSetCurrent", context);
    call("cuMemAlloc_v2", &input, count * sizeof(double));
    call("cuMemAlloc_v2", &output, out.size() * sizeof(double));
    std::ranges::copy(in, input);
    std::fill_n(output, out.size(), 0);

    testing::internal::CaptureStderr();
    int code = call("cuModuleLoadDataEx", &module, text.c_str(), 0, none, none);
    if (code == ok)
      code = call("cuModuleGetFunction", &kernel, module, name);
    if (code == ok)
      code = call("cuLaunchKernel", kernel, teams, 1, 1, threads, 1, 1,
                  unsigned(threads * sizeof(double)), none, parameters, none);
    if (code == ok)
      code = call("cuStreamSynchronize", none);
    messages = testing::internal::GetCapturedStderr();
    std::copy_n(output, out.size(), out.begin());
    return code;
  }

  void expectFailure(const char *name, Code code, const char *part, int teams = count / threads) {
    EXPECT_EQ(run(name, teams), code) << name << ": " << messages;
    EXPECT_NE(messages.find(part), std::string::npos) << name << ": " << messages;
  }

  void compare(const char *name, void (*formula)(double, int, double *), double tolerance) {
    ASSERT_EQ(run(name), ok) << messages;
    for (int i = 0; i < count; ++i) {
      double wanted[formulas::mostResults] = {};
      formula(in[i], i, wanted);
      for (int k = 0; k < formulas::mostResults; ++k)
        ASSERT_NEAR(out[i * formulas::mostResults + k], wanted[k], tolerance * std::abs(wanted[k]))
            << name << ", formula " << k << ", thread " << i;
    }
  }

  std::vector<double> first(int results, int from = 0) const {
    return {out.begin() + from, out.begin() + from + results};
  }

  Control &driver = load(MOCK_CUDA);
  std::string text, messages;
  std::vector<double> in = std::vector<double>(count);
  std::vector<double> out = std::vector<double>(count * formulas::mostResults);
};

TEST_P(Ptx, ComputesWhatTheHostDoes) { compare("exact", formulas::exact, 0); }

TEST_P(Ptx, RunsLibdevice) {
  if (text.find("doubleMath") == std::string::npos)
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
  EXPECT_EQ(run("gridBarrier", resident), ok) << messages;
  expectFailure("gridBarrier", launchTimeout, "deadlock: all 24 resident teams", resident + 1);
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
  EXPECT_EQ(run("lockedWithinTeams", 1), ok) << messages;
  expectFailure("staleLoad", launchFailed, "a non-coherent load after a write");
}

TEST_P(Ptx, RefusesWhatItDoesNotKnow) {
  const std::string whole = text;
  for (const char *line : {"frobnicate.b32;", "fence.twice.gpu;", ".surprise 1;"}) {
    text = whole;
    text.insert(text.rfind("ret;"), line);
    expectFailure("exact", invalidPtx, "does not know");
  }
}

INSTANTIATE_TEST_SUITE_P(, Ptx, testing::Values("O0", "O2"),
                         [](const auto &test) { return test.param; });

} // namespace
} // namespace ompjit::mock
