// How many teams and threads a launch gets.
#pragma once

#include "engine/offload/DeviceTable.h"

namespace ompjit::engine {

/// The choice has two steps, since the team size selects a variant and the variant's needs limit
/// the league.
class Grid {
public:
  Grid(KernelMode mode, const GridClauses &clauses, const uint64_t *values,
       const devices::DeviceInfo &device, const GridSettings &settings);

  /// Only kernels without a reduction are fitted to their occupancy, which differs between
  /// variants: all variants of a reduction get the same grid, and so give the same bits.
  void fitTo(const devices::LoadedKernel &kernel);

  uint32_t teams = 1, threads = 1;
  uint64_t iterations = 0; ///< Of the loop that the grid shares, if `counted`.
  bool counted = false;

  // What a variant may assume.
  unsigned maxThreads = 0;
  bool narrow = false, inOrder = false, anyLeague = false;
  LoopShape shape;

private:
  void readClauses(const GridClauses &clauses);
  void chooseForCpu(unsigned defaultThreads);
  void chooseForGpu(unsigned defaultThreads);
  void describeLoop();
  uint64_t teamsFor(const NoLoopGrid &noLoop) const;

  KernelMode mode;
  std::span<const LoopBounds> nest;
  const uint64_t *values;
  const devices::DeviceInfo &device;
  uint64_t wantedTeams = 0, wantedThreads = 0; ///< 0 if nothing asks.
  uint64_t threadLimit;
  bool takesDefaultThreads = false, isSizeFree = false;
};

} // namespace ompjit::engine
