#include "engine/offload/Grid.h"

#include <algorithm>

namespace ompjit::engine {
namespace {

constexpr uint64_t narrowLimit = uint64_t{1} << 31;

uint64_t tripCount(const LoopBounds &loop, const uint64_t *values) {
  int64_t low = loop.lower.get(values), high = loop.upper.get(values);
  auto step = static_cast<uint64_t>(loop.step.get(values));
  if (static_cast<int64_t>(step) < 0) {
    std::swap(low, high);
    step = -step;
  }
  if (low > high || (low == high && !loop.inclusive))
    return 0;
  uint64_t span = uint64_t(high) - uint64_t(low) - !loop.inclusive;
  uint64_t steps = step > 1 ? span / step : span;
  return steps + (steps < UINT64_MAX);
}

uint64_t divideUp(uint64_t total, uint64_t part) { return total / part + (total % part != 0); }

/// A value that is not positive asks for nothing, as in `num_teams(n / 128)` for a small `n`.
uint64_t positive(Operand operand, const uint64_t *values) {
  return std::max<int64_t>(operand.get(values), 0);
}

bool opensRegions(KernelMode mode) {
  return mode != KernelMode::Serial && mode != KernelMode::Teams;
}

} // namespace

Grid::Grid(const GridRequest &request, const devices::DeviceInfo &device)
    : boundsDiffer(request.boundsDiffer), mode(request.mode), nest(request.clauses.loop),
      values(request.values), device(device), policy(device.grid), threadLimit(device.maxThreads) {
  if (!boundsDiffer)
    countLoop();
  readTeams(request);
  readThreads(request);
  // The teams that share one loop freely have a thread each, whatever libomp says.
  if (policy.hostThreads && opensRegions(mode) &&
      (mode != KernelMode::Spmd || wantedTeams || request.clauses.distSchedule))
    readHostControls(request.askHost(device.computeUnits));
  inOrder = fixesOrder(request.clauses);

  if (policy.hostThreads)
    chooseForCpu();
  else
    chooseForGpu();
  narrow = !boundsDiffer && iterations < narrowLimit && wantedTeams * threads < narrowLimit;
  if (!policy.hostThreads && counted && !wantedTeams)
    describeLoop();
}

void Grid::countLoop() {
  counted = !nest.empty();
  iterations = counted;
  for (const LoopBounds &loop : nest)
    if (__builtin_mul_overflow(iterations, tripCount(loop, values), &iterations))
      iterations = UINT64_MAX;
}

void Grid::readTeams(const GridRequest &request) {
  const GridClauses &clauses = request.clauses;
  if (mode == KernelMode::Serial || mode == KernelMode::Parallel) {
    wantedTeams = 1;
    return;
  }
  if (clauses.teamsIf && !clauses.teamsIf->get(values))
    wantedTeams = 1;
  else if (clauses.numTeams)
    wantedTeams = positive(*clauses.numTeams, values);
  if (!wantedTeams)
    wantedTeams = request.settings.teams.load(std::memory_order_relaxed);
  wantedTeams = std::min(wantedTeams, device.maxTeams);
  knownThreads = wantedTeams != 0;
  oneTeam = wantedTeams == 1;
}

void Grid::readThreads(const GridRequest &request) {
  const GridClauses &clauses = request.clauses;
  if (!opensRegions(mode)) {
    threadLimit = 1;
    return;
  }
  auto limitTo = [&](uint64_t limit) {
    if (limit)
      threadLimit = std::min(threadLimit, limit);
    knownThreads |= limit != 0;
  };
  for (Operand limit : clauses.threadLimits)
    limitTo(positive(limit, values));
  if (clauses.threadLimits.empty() && mode != KernelMode::Parallel)
    limitTo(request.settings.threadLimit.load(std::memory_order_relaxed));

  takesDefaultThreads = clauses.defaultThreads;
  for (Operand count : clauses.numThreads) {
    wantedThreads = std::max(wantedThreads, positive(count, values));
    takesDefaultThreads |= !positive(count, values);
  }
  if ((clauses.parallelIf && !clauses.parallelIf->get(values)) ||
      (wantedThreads == 1 && !takesDefaultThreads))
    limitTo(1);
  if (!clauses.onlyOnHost)
    setThreads = request.settings.threads.load(std::memory_order_relaxed);
  knownThreads |= wantedThreads || setThreads;
}

/// A kernel on the host's threads inherits the control variables of the task that launches it.
/// Those of another device are its own, so OMP_NUM_THREADS=1 does not cripple a GPU.
void Grid::readHostControls(HostThreads host) {
  hostThreads = host.wanted;
  knownDefault = takesDefaultThreads && host.isKnown && !setThreads;
  knownThreads |= knownDefault || host.limit < threadLimit;
  threadLimit = std::min<uint64_t>(threadLimit, host.limit);
}

/// Which team runs which iterations is left to the implementation, unless there is one team or a
/// `dist_schedule`. A parallel region in a team's own code needs neither to be alone with its loop.
bool Grid::fixesOrder(const GridClauses &clauses) const {
  bool oneThread = threadLimit == 1 || (knownDefault && hostThreads == 1);
  bool knownShares = wantedTeams == 1 || clauses.distSchedule;
  switch (mode) {
  case KernelMode::Serial:
    return false;
  case KernelMode::Parallel:
    return oneThread;
  case KernelMode::Generic:
    return oneThread || knownShares;
  case KernelMode::Teams:
  case KernelMode::Spmd:
    return oneThread && knownShares;
  }
  return true;
}

void Grid::chooseForCpu() {
  // A count that was tuned for a GPU would bury a CPU in threads. OpenMP lets the limit be lower.
  constexpr uint64_t mostInOneTeam = 64, mostInLeague = 16;
  uint64_t units = device.computeUnits;
  uint64_t work = counted ? std::max<uint64_t>(iterations, 1) : UINT64_MAX;
  if (mode == KernelMode::Parallel)
    wantedThreads = std::min(wantedThreads, std::max(units, mostInOneTeam));
  else if (wantedThreads > std::max(units, mostInLeague)) {
    wantedThreads = 0;
    takesDefaultThreads = true;
  }

  // Without teams, a region gets the very threads that libomp would have given it.
  uint64_t usual = setThreads || mode != KernelMode::Parallel ? setThreads : hostThreads;
  uint64_t size = std::max<uint64_t>({wantedThreads, takesDefaultThreads ? usual : 0, 1});
  size = std::min(size, threadLimit);
  uint64_t league = wantedTeams ? wantedTeams : std::clamp<uint64_t>(units / size, 1, work);
  if (takesDefaultThreads && !usual && 2 * league <= units) {
    uint64_t useful = mode == KernelMode::Generic ? UINT64_MAX : divideUp(work, league);
    size = std::max(size, std::min({units / league, useful, threadLimit,
                                    knownDefault ? hostThreads : UINT64_MAX}));
  }
  teams = league;
  threads = size;
  maxThreads = threads == 1;
  if (knownDefault && hostThreads < threads)
    defaultThreads = hostThreads;
}

void Grid::chooseForGpu() {
  uint64_t warp = device.target.warpWidth ? device.target.warpWidth : 32;
  uint64_t size = setThreads;
  if (!size) {
    size = mode == KernelMode::Generic ? policy.genericTeam : policy.loopTeam;
    // A short loop is spread over more compute units, in smaller teams.
    if (counted && mode == KernelMode::Spmd && !wantedTeams)
      while (size > warp && iterations < size * device.computeUnits)
        size /= 2;
  }
  isSizeFree = !setThreads && !wantedThreads;
  threads = std::min(std::max(wantedThreads, takesDefaultThreads ? size : 1), threadLimit);
  bool fillsDevice =
      !counted || mode != KernelMode::Spmd || iterations >= uint64_t{threads} * device.computeUnits;
  if (fillsDevice && std::has_single_bit(threads) && threads >= 2 * warp)
    shape.threads = threads;
  maxThreads = threads == 1 ? 1 : std::max(policy.launchBound, std::bit_ceil(threads));
}

/// How many teams of this size the device holds, if registers and team memory are no limit.
uint64_t Grid::fullLeague() const {
  return uint64_t{device.computeUnits} *
         std::min(policy.threadsPerUnit / std::bit_ceil(threads), policy.teamsPerUnit);
}

void Grid::describeLoop() {
  // Tiles add some idle threads: at most one for this many iterations.
  constexpr uint64_t tileWidth = 32, iterationsPerIdleThread = 8;
  uint64_t needed = teamsFor({});
  anyLeague = iterations < narrowLimit / 2 &&
              needed <= std::min(policy.mostNoLoopTeams, device.maxTeams / 2);
  if (!anyLeague || !shape.threads || mode != KernelMode::Spmd)
    return;
  shape.manyWaves = needed >= 2 * fullLeague();
  for (size_t loop = 0; nest.size() > 1 && loop < std::min<size_t>(nest.size(), 32); ++loop) {
    uint64_t trips = tripCount(nest[loop], values);
    bool isRound = policy.alwaysTiledFrom ? trips >= policy.alwaysTiledFrom
                                          : -trips % tileWidth <= trips / iterationsPerIdleThread;
    shape.roundLoops |= uint32_t{isRound} << loop;
  }
  if (std::popcount(shape.roundLoops) < 2)
    shape.roundLoops = 0;
}

uint64_t Grid::teamsFor(const NoLoopGrid &noLoop) const {
  if (mode != KernelMode::Spmd)
    return iterations;
  if (noLoop.tile.empty())
    return divideUp(iterations, uint64_t{threads} * noLoop.batch);
  uint64_t tiles = 1;
  for (size_t loop = 0; loop < nest.size(); ++loop)
    tiles *= divideUp(tripCount(nest[loop], values), noLoop.tile[loop]);
  return tiles;
}

void Grid::fitTo(const devices::LoadedKernel &kernel, const Tuning &tuning) {
  threads = std::min(tuning.threads.value_or(threads), kernel.maxThreads);
  if (policy.hostThreads) {
    if (tuning.shares && teams > 1)
      teams = std::clamp<uint64_t>(iterations, teams, uint64_t{teams} * *tuning.shares);
    return;
  }
  if (wantedTeams) {
    teams = wantedTeams;
    return;
  }
  if (const std::optional<NoLoopGrid> &noLoop = kernel.noLoop) {
    // A kernel with many registers may fill a multiprocessor better in smaller teams.
    if (isSizeFree && !tuning.threads && mode == KernelMode::Spmd && noLoop->takesAnyTeam() &&
        2 * kernel.bestThreads >= threads)
      threads = std::min(threads, kernel.bestThreads);
    teams = std::max<uint64_t>(teamsFor(*noLoop), 1);
    return;
  }

  // Where each team leaves many results, or each thread takes from the heap, few teams are best.
  constexpr uint64_t manyResults = 512, mostMemory = 256 << 20;
  uint64_t most = fullLeague(), few = std::min<uint64_t>(most, 2 * device.computeUnits);
  if (kernel.scratchPerTeam)
    most = std::min(kernel.heapPerThread || kernel.scratchPerTeam > manyResults ? few : most,
                    mostMemory / (kernel.scratchPerTeam + threads * kernel.heapPerThread));
  else if (kernel.usesHeap)
    most = few;
  else if (counted && policy.teamsAreCheap && !kernel.gathersAtomics)
    most = std::min(device.maxTeams, narrowLimit / 2 / std::bit_ceil(threads));
  else if (unsigned resident = kernel.residentTeams(threads))
    most = resident;

  teams = std::max<uint64_t>(counted ? std::min(teamsFor({}), most) : most, 1);
}

} // namespace ompjit::engine
