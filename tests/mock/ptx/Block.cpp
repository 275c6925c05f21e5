#include "tests/mock/ptx/Block.h"

namespace ompjit::mock::ptx {

Block::Block(Launch &launch, Kernel &kernel) : launch(launch), kernel(kernel) {
  for (unsigned first = 0; first < launch.team.count(); first += warpLanes)
    warps.emplace_back(*this, first);
}

void Block::start() {
  index = launch.grid.indexOf(number);
  shared.assign(kernel.ownsShared.size() + launch.dynamicShared, garbageByte);
  barriers = {};
  liveWarps = warps.size();
  for (Warp &warp : warps)
    warp.start();
}

Team::State Block::state(unsigned warp) const {
  if (!warps[warp].live)
    return State::Ended;
  return warps[warp].canRun() ? State::Runnable : State::AtBarrier;
}

} // namespace ompjit::mock::ptx
