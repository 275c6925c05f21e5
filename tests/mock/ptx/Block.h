// A team of warps, its shared memory and its barriers.
#pragma once

#include "tests/mock/core/Launch.h"
#include "tests/mock/ptx/Warp.h"

#include <deque>

namespace ompjit::mock::ptx {

class Block final : public Team {
public:
  struct Barrier {
    std::vector<Warp *> waiting;
    unsigned warps = 0, expected = 0; ///< `expected` is 0 for all that have not exited.
    unsigned voters = 0, votes = 0;
    const Instruction *first = nullptr;
  };

  Block(Launch &launch, Kernel &kernel);
  void start() override;
  State state(unsigned warp) const override;
  bool run(unsigned warp, int budget) override { return warps[warp].run(budget); }
  std::string describe(unsigned warp) const override { return warps[warp].describePaths(); }

  /// Opens each barrier that has all its warps.
  void releaseBarriers();

  Launch &launch;
  Kernel &kernel;
  Dim3 index;
  std::vector<uint8_t> shared; ///< The module's static variables, then the dynamic part.
  unsigned liveWarps = 0;
  std::array<Barrier, 16> barriers;

private:
  std::deque<Warp> warps;
};

} // namespace ompjit::mock::ptx
