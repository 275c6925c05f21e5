// The AMD interpreter, on code that owes nothing to ompjit: Clang's for Kernels.hip.
#include "tests/mock/amdgpu/tests/Ocml.h"
#include "tests/mock/amdgpu/tests/Operations.h"
#include "tests/mock/testing/InterpreterTest.h"

#include <cstring>
#include <numeric>
#include <random>

namespace ompjit::mock {
namespace {

class Amdgpu : public InterpreterTest {
protected:
  Amdgpu()
      : InterpreterTest({MOCK_HIP, "hipMalloc", "hipFree", "hipModuleLoadDataEx",
                         "hipModuleGetFunction", "hipModuleLaunchKernel", "hipStreamSynchronize"},
                        concat(CODE_FOLDER, "/Kernels-", GetParam(), ".hsaco"), 2 * count,
                        count * operations::mostResults) {}

  void open() override {
    constexpr size_t stackBytes = 8 << 10;
    driver.machine.arch = arch;
    call("hipInit", 0);
    call("hipDeviceSetLimit", 0, stackBytes);
  }

  /// Integers near powers of two and of every length, or reals of every exponent and class.
  void fillWithBits(unsigned realBits) {
    std::mt19937_64 random;
    for (double &value : in) {
      uint64_t bits = random();
      if (realBits == 0) {
        uint64_t nearPower = (uint64_t(1) << (random() % 8 * 8 + 7)) + random() % 3 - 1;
        bits = (random() % 3 ? bits >> random() % 64 : nearPower) ^ -(random() % 2);
      } else {
        unsigned fraction = realBits == 16 ? 10 : realBits == 32 ? 23 : 52;
        uint64_t top = (uint64_t(1) << (realBits - 1 - fraction)) - 1, near = random() % 4;
        const uint64_t exponents[] = {near, top - near, top / 2 + random() % 12 - 2,
                                      random() % top};
        uint64_t digits = bits >> (64 - fraction) & -(uint64_t(1) << random() % 3 * fraction / 2);
        bits = (bits & 1) << (realBits - 1) | exponents[random() % 4] << fraction | digits;
      }
      std::memcpy(&value, &bits, sizeof bits);
    }
  }

  using Operations = void (*)(const operations::Uint64 *, operations::Results);
  void compareBits(const std::string &name, Operations reference, Dim3 grid, Dim3 team) {
    ASSERT_EQ(run(name, grid, team), ok) << messages;
    std::vector<uint64_t> bits(in.size());
    std::memcpy(bits.data(), in.data(), in.size() * sizeof(double));
    for (size_t i = 0; i < grid.x * team.x; ++i) {
      uint64_t wanted[operations::mostResults] = {};
      reference(&bits[i], {wanted});
      for (size_t k = 0; k < std::size(wanted); ++k)
        ASSERT_EQ(std::bit_cast<uint64_t>(out[i * std::size(wanted) + k]), wanted[k])
            << name << ", result " << k << " of " << std::hex << bits[i] << ", " << bits[i + 1]
            << ", " << bits[i + 2];
    }
  }

  /// OpenCL allows these functions up to 16 units in the last place.
  template <typename Real>
  void compareMath(const std::string &name, long double (*reference)(long double, long double)) {
    ASSERT_EQ(run(concat(name, 8 * sizeof(Real))), ok) << messages;
    using Limits = std::numeric_limits<Real>;
    for (int i = 0; i < count; ++i) {
      auto wanted = Real(reference(Real(in[i]), Real(in[i + 1])));
      double allowed = 16 * std::max(Limits::epsilon() * std::abs(wanted), Limits::denorm_min());
      ASSERT_TRUE(std::isnan(wanted) ? std::isnan(out[i])
                                     : out[i] == wanted || std::abs(out[i] - wanted) <= allowed)
          << name << 8 * sizeof(Real) << '(' << in[i] << ", " << in[i + 1] << ") is " << wanted
          << ", not " << out[i];
    }
  }

  std::string arch = GetParam().substr(0, GetParam().find('_'));
};

TEST_P(Amdgpu, ComputesWhatTheHostDoes) { compare("exact", formulas::exact, 0); }

TEST_P(Amdgpu, HasEveryOperatorOnEveryType) {
  using namespace operations;
#define COMPARE(name, function, realBits)                                                          \
  fillWithBits(realBits);                                                                          \
  compareBits(#name, function, {count / threads}, {threads});                                      \
  compareBits(#name "Uniform", function, {count / 4}, {1});
  OPERATIONS(COMPARE)
}

TEST_P(Amdgpu, RunsOcml) {
  // The second half has every magnitude, so that the largest angles are reduced too.
  for (int i = count / 2; i < count; ++i)
    in[i] = std::ldexp(in[i], i % 2 ? i % 256 - 140 : 8 * (i % 256) - 1020);
#define UNARY(name) MATH_IN_BOTH(name, [](long double x, long double) { return std::name(x); })
#define BINARY(name)                                                                               \
  MATH_IN_BOTH(name, [](long double x, long double y) { return std::name(x, y); })
#define MATH_IN_BOTH(name, ...)                                                                    \
  compareMath<float>(#name, __VA_ARGS__);                                                          \
  compareMath<double>(#name, __VA_ARGS__);
  OCML_UNARY(UNARY)
  OCML_BINARY(BINARY)
}

TEST_P(Amdgpu, AppliesModifiersAndModes) {
  ASSERT_EQ(run("modifiers", {1}, {1}), ok) << messages;
  auto bitsOf = [](float value) { return std::bit_cast<uint32_t>(value); };
  const uint64_t wanted[] = {0xaabb05dd, 0xffff8000, 0x0014ccdd,    bitsOf(1),  bitsOf(3),
                             bitsOf(12), 0,          bitsOf(1) + 1, 0x4600ccdd, 9};
  for (size_t k = 0; k < std::size(wanted); ++k)
    EXPECT_EQ(std::bit_cast<uint64_t>(out[k]), wanted[k]) << k;
}

TEST_P(Amdgpu, NumbersThreadsInThreeDimensions) {
  ASSERT_EQ(run("coordinates", {2, 3, 2}, {5, 4, 7}), ok) << messages;
  std::vector<double> wanted(12 * 140);
  std::iota(wanted.begin(), wanted.end(), 0);
  EXPECT_EQ(first(12 * 140), wanted);
}

TEST_P(Amdgpu, SumsThroughFlatPointers) {
  ASSERT_EQ(run("treeSum"), ok) << messages;
  EXPECT_NEAR(out[0], std::accumulate(in.begin(), in.begin() + count, 0.0), 1e-11);
}

TEST_P(Amdgpu, GrowsTheStack) {
  ASSERT_EQ(run("dynamicStack"), ok) << messages;
  EXPECT_EQ(first(4, 700), (std::vector<double>{36, 45, 1, 3}));
}

TEST_P(Amdgpu, RelocatesData) {
  ASSERT_EQ(run("relocations"), ok) << messages;
  EXPECT_EQ(first(2), (std::vector<double>{11, 22}));
}

TEST_P(Amdgpu, MovesValuesBetweenLanes) {
  ASSERT_EQ(run("waves"), ok) << messages;
  for (int i = 0; i < count; ++i) {
    int lane = i % 64;
    std::vector<int64_t> wanted{lane * (lane + 1) / 2, lane ^ 15, lane ^ 3,   (lane + 3) % 64,
                                (lane + 61) % 64,      lane ^ 5,  0x92492492, lane > 40 ? 41 : 7};
    ASSERT_EQ(first(8, 8 * i), std::vector<double>(wanted.begin(), wanted.end())) << i;
  }
}

TEST_P(Amdgpu, HasAtomics) {
  for (auto [name, n] : {std::pair("globalAtomics", count), std::pair("sharedAtomics", threads)}) {
    ASSERT_EQ(run(name), ok) << messages;
    EXPECT_EQ(first(7), (std::vector<double>{n - 1.0, 1.0 - n, 0xfffff, double(n % 100),
                                             -n * (n - 1) / 2.0, n / 2.0, -3.0 * n}));
  }
}

TEST_P(Amdgpu, UpdatesScratchByFlatAtomics) {
  ASSERT_EQ(run("scratchAtomics"), ok) << messages;
  EXPECT_EQ(first(3, 70), (std::vector<double>{142, 144, 146}));
}

TEST_P(Amdgpu, WavesTakeTurnsAtALockButLanesCannot) {
  ASSERT_EQ(run("lockedByWaves"), ok) << messages;
  EXPECT_EQ(out[0], count / 64);
  expectFailure("lockedByLanes", launchTimeout, "deadlock", {1}, {2});
}

TEST_P(Amdgpu, FaultsWhereAGpuMight) {
  expectFailure("pastEnd", illegalAddress, "is out of bounds");
  expectFailure("pastShared", illegalAddress, "of LDS");
  expectFailure("misaligned", misalignedAddress, "an atomic update of 4 bytes");
  expectFailure("endlessRecursion", illegalAddress, "stack overflow");
  expectFailure("trap", launchFailed, "s_trap");
  expectFailure("wildJump", invalidPc, "where no instruction starts");
}

TEST_P(Amdgpu, FindsRaces) {
  expectFailure("missingBarrier", launchFailed, "a race in team memory");
  expectFailure("lockedWithoutFences", launchFailed, "a race in global memory");
}

TEST_P(Amdgpu, RefusesWhatItDoesNotKnow) {
  size_t at = image.find("\xff\x00\x94\xbe\x78\x56\x34\x12", 0, 8);
  ASSERT_NE(at, std::string::npos);
  // v_cubeid_f32, a buffer_load_dword with `idxen`, and nothing at all.
  for (auto [bits, complaint] :
       {std::pair<uint64_t, const char *>{0x040e0501d1c40000, "unknown instruction"},
        {0x80000000e0502000, "unknown modifier 'idxen'"},
        {~0UL, "no instruction"}}) {
    std::memcpy(&image[at], &bits, sizeof bits);
    expectFailure("patched", invalidImage, complaint);
  }
}

TEST_P(Amdgpu, RefusesCodeForAnotherProcessor) {
  arch = arch == "gfx90a" ? "gfx942" : "gfx90a";
  expectFailure("exact", noBinaryForGpu, "is not for gfx9");
}

INSTANTIATE_TEST_SUITE_P(, Amdgpu,
                         testing::Values("gfx90a_O0", "gfx90a_O2", "gfx942_O0", "gfx942_O2"),
                         [](const auto &test) { return test.param; });

} // namespace
} // namespace ompjit::mock
