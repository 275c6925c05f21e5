// Compiles random construct nests for AMD's GPUs of both widths. The step `check-barriers` refuses
// any whose lanes could come to a barrier apart.
#include "devices/support/Settings.h"
#include "ompjit/ompjit.h"
#include "tests/property/Nests.h"

#include <gtest/gtest.h>

namespace ompjit::nests {
namespace {

TEST(Wavefronts, MeetAtEveryBarrier) {
  Result<uint64_t> count = devices::readSetting("NESTS_COUNT", 200, 1, UINT32_MAX);
  ASSERT_TRUE(count);
  constexpr const char *targets[] = {"gfx90a", "gfx1030", "gfx942", "gfx1100", "gfx1201"};
  for (uint64_t seed = 0; seed < *count; ++seed) {
    Source source{concat("nest-", seed, ".mlir"), generateProgram(seed, 1 + seed % 3)};
    const char *target = targets[seed % std::size(targets)];
    int level = seed % 2 ? 2 : 0;
    Result<std::string> code =
        emit({&source, 1}, {.target = target, .stage = Stage::Llvm}, {.optLevel = level});
    EXPECT_TRUE(code) << "for " << target << " at -O" << level << ": " << code.error().str();
  }
}

} // namespace
} // namespace ompjit::nests
