// Runs random construct nests. NESTS_FIRST and NESTS_COUNT choose the seeds.
#include "tests/property/Nests.h"
#include "devices/support/Settings.h"
#include "ompjit/ompjit.h"

#include <gtest/gtest.h>

#include <fstream>

namespace ompjit::nests {
namespace {

/// What went wrong, or nothing.
std::string runProgram(const Engine &engine, const std::string &text, const std::string &name) {
  Result<Module> module = engine.loadString(text, name);
  if (!module)
    return module.error().str();
  Result<int> status = module->run();
  if (!status)
    return status.error().str();
  return *status == 0 ? "" : concat("record ", *status, " is wrong");
}

class RandomNests : public testing::TestWithParam<const char *> {};

TEST_P(RandomNests, MatchSerialExecution) {
  Result<uint64_t> first = devices::readSetting("NESTS_FIRST", 0, 0, UINT32_MAX);
  Result<uint64_t> count = devices::readSetting("NESTS_COUNT", 200, 1, UINT32_MAX);
  ASSERT_TRUE(first && count);
  std::vector<Engine> engines;
  for (int level : {0, 2}) {
    Result<Engine> engine =
        Engine::create({.device = GetParam(), .compile = {.optLevel = level}, .cache = false});
    ASSERT_TRUE(engine) << engine.error().str();
    engines.push_back(*engine);
  }

  for (uint64_t seed = *first; seed < *first + *count; ++seed) {
    const Engine &engine = engines[seed % 2];
    // Without clauses, teams have one thread, a part of a warp, or warps and a part.
    constexpr unsigned teams[] = {0, 1, 3, 7}, threads[] = {0, 1, 5, 64, 77};
    unsigned teamCount = teams[seed / 2 % 4], threadCount = threads[seed % 5];
    if (std::string_view(GetParam()) == "cpu")
      threadCount = std::min(threadCount, 5U);
    engine.setGrid(teamCount, threadCount);

    std::string name = concat("nest-", seed, "-", GetParam(), ".mlir");
    unsigned size = 1 + seed % 3;
    if (runProgram(engine, generateProgram(seed, size), name).empty())
      continue;
    // Keep the smallest program of this seed that fails. A failure may also not come again.
    std::string text, failure;
    for (unsigned smaller = 0; smaller <= size && failure.empty(); ++smaller) {
      text = generateProgram(seed, smaller);
      failure = runProgram(engine, text, name);
    }
    std::ofstream(name) << text;
    ADD_FAILURE() << name << " at -O" << seed % 2 * 2 << ", " << teamCount << " teams of "
                  << threadCount << ": " << (failure.empty() ? "it failed only once" : failure);
  }
}

INSTANTIATE_TEST_SUITE_P(Devices, RandomNests, testing::Values("cpu", "sim", "cuda", "hip"),
                         [](const auto &info) { return info.param; });

} // namespace
} // namespace ompjit::nests
