#include "tests/mock/amdgpu/Workgroup.h"

namespace ompjit::mock::amdgpu {

Workgroup::Workgroup(Launch &launch, const Dispatch &dispatch)
    : launch(launch), dispatch(dispatch) {
  unsigned count = alignUp(launch.team.count(), waveLanes) / waveLanes;
  waves.reserve(count);
  for (unsigned wave = 0; wave < count; ++wave)
    waves.emplace_back(*this, wave);
}

void Workgroup::start() {
  shared.assign(dispatch.sharedBytes, garbageByte);
  for (Wave &wave : waves)
    wave.start();
}

bool Workgroup::run(unsigned wave, int budget) {
  bool hasWorked = waves[wave].run(budget);
  if (waves[wave].state != State::Runnable)
    openBarrier();
  return hasWorked;
}

/// The hardware counts waves. It does not ask which lanes are active, nor at which `s_barrier` a
/// wave stands, and it does not wait for those that have ended.
void Workgroup::openBarrier() {
  auto anyIs = [&](State state) { return std::ranges::count(waves, state, &Wave::state) > 0; };
  if (anyIs(State::Runnable) || !anyIs(State::AtBarrier))
    return;
  for (Wave &wave : waves)
    if (wave.state == State::AtBarrier)
      wave.state = State::Runnable;
  if (launch.races)
    launch.races->teamBarrier(number);
}

std::string Workgroup::describe(unsigned wave) const {
  return waves[wave].describe(*waves[wave].next);
}

} // namespace ompjit::mock::amdgpu
