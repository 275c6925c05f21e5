// The waves of one team, with their LDS and their barrier.
#pragma once

#include "tests/mock/amdgpu/Dispatch.h"
#include "tests/mock/amdgpu/Wave.h"

namespace ompjit::mock::amdgpu {

class Workgroup final : public Team {
public:
  Workgroup(Launch &launch, const Dispatch &dispatch);

  void start() override;
  State state(unsigned wave) const override { return waves[wave].state; }
  bool run(unsigned wave, int budget) override;
  std::string describe(unsigned wave) const override;

  Launch &launch;
  const Dispatch &dispatch;
  std::vector<uint8_t> shared;

private:
  void openBarrier();

  std::vector<Wave> waves;
};

} // namespace ompjit::mock::amdgpu
