#include "tests/mock/core/StandIn.h"

#include "tests/mock/Control.h"

#include <cstring>
#include <sstream>

namespace ompjit::mock {
namespace {

class IdleTeam final : public Team {
  void start() override {}
  State state(unsigned) const override { return State::Ended; }
  bool run(unsigned, int) override { return true; }
  std::string describe(unsigned) const override { return ""; }
};

class StandIn final : public Module, public Kernel {
  Kernel *findKernel(std::string_view wanted) override { return wanted == name ? this : nullptr; }
  unsigned teamsPerUnit(unsigned, uint64_t) const override { return 16; }
  std::unique_ptr<Team> createTeam(Launch &) override { return std::make_unique<IdleTeam>(); }
  std::string describe(uint32_t) const override { return ""; }
};

} // namespace

std::unique_ptr<Module> loadStandIn(const char *image) {
  if (std::strncmp(image, standInMark.data(), standInMark.size()) != 0)
    return nullptr;
  auto kernel = std::make_unique<StandIn>();
  uint32_t parameters = 0;
  std::istringstream(image + standInMark.size()) >> kernel->name >> parameters >>
      kernel->maxThreads >> kernel->stackBytes;
  for (uint32_t i = 0; i < parameters; ++i)
    kernel->parameters.push_back({8 * i, 8});
  kernel->parameterBytes = 8 * parameters;
  return kernel;
}

} // namespace ompjit::mock
