// How many teams and threads a launch gets.
#pragma once

#include "engine/offload/DeviceTable.h"
#include "engine/offload/HostThreads.h"

namespace ompjit::engine {

/// All that the grid of one launch depends on.
struct GridRequest {
  KernelMode mode;
  const GridClauses &clauses;
  const uint64_t *values;
  const GridSettings &settings;
  bool boundsDiffer = false; ///< The device may have other bounds than `clauses.loop` gives.
  HostThreads (*askHost)(unsigned usual) = askHostThreads;
};

/// The choice has two steps, since the team size selects a variant and the variant's needs limit
/// the league.
class Grid {
public:
  Grid(const GridRequest &request, const devices::DeviceInfo &device);

  /// Only kernels without a reduction are fitted to their occupancy, which differs between
  /// variants: all variants of a reduction get the same grid, and so give the same bits.
  void fitTo(const devices::LoadedKernel &kernel, const Tuning &tuning = {});

  uint32_t teams = 1, threads = 1;
  uint64_t iterations = 0; ///< Of the loop that the grid shares, if `counted`.
  bool counted = false, boundsDiffer;

  // What a variant may assume, or must respect. `Variant` explains each.
  unsigned maxThreads = 0, defaultThreads = 0;
  bool narrow = false, anyLeague = false, inOrder = false, knownThreads = false, oneTeam = false;
  bool ownMemory = false; ///< Set by the launch, as `shape.alignedSlots` is.
  LoopShape shape;

private:
  void countLoop();
  void readTeams(const GridRequest &request);
  void readThreads(const GridRequest &request);
  void readHostControls(HostThreads host);
  bool fixesOrder(const GridClauses &clauses) const;
  void chooseForCpu();
  void chooseForGpu();
  void describeLoop();
  uint64_t fullLeague() const;
  uint64_t teamsFor(const NoLoopGrid &noLoop) const;

  KernelMode mode;
  std::span<const LoopBounds> nest;
  const uint64_t *values;
  const devices::DeviceInfo &device;
  const devices::GridPolicy &policy;
  uint64_t wantedTeams = 0, wantedThreads = 0; ///< 0 if nothing asks.
  uint64_t threadLimit;
  unsigned setThreads = 0;   ///< What the embedder set for regions without `num_threads`, or 0.
  unsigned hostThreads = 0;  ///< What libomp would give such a region; 0 if it was not asked.
  bool knownDefault = false; ///< The program may rely on such a region having no more than that.
  bool takesDefaultThreads = false, isSizeFree = false;
};

} // namespace ompjit::engine
