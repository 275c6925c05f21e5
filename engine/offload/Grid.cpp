#include "engine/offload/Grid.h"

#include <algorithm>

namespace ompjit::engine {
namespace {

/// The launch bound of every GPU kernel whose clauses ask for no more.
constexpr unsigned usualTeam = 256;
constexpr uint64_t threadsPerUnit = 2048, teamsPerUnit = 32;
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

bool isCpu(const devices::DeviceInfo &device) {
  return device.target.kind == TargetKind::Cpu || device.target.kind == TargetKind::HostOffload;
}

bool isSim(const devices::DeviceInfo &device) { return device.target.kind == TargetKind::Sim; }

/// How many teams of this size the device holds, if registers and team memory are no limit.
uint64_t fullLeague(const devices::DeviceInfo &device, uint32_t threads) {
  // `sim` keeps its grids small.
  return device.computeUnits *
         (isSim(device) ? 1 : std::min(threadsPerUnit / std::bit_ceil(threads), teamsPerUnit));
}

} // namespace

Grid::Grid(KernelMode mode, const GridClauses &clauses, const uint64_t *values,
           const devices::DeviceInfo &device, const GridSettings &settings)
    : mode(mode), nest(clauses.loop), values(values), device(device),
      threadLimit(device.maxThreads) {
  readClauses(clauses);
  if (!wantedTeams)
    wantedTeams = settings.teams.load(std::memory_order_relaxed);
  if (unsigned limit = settings.threadLimit.load(std::memory_order_relaxed);
      limit && clauses.threadLimits.empty() && mode != KernelMode::Parallel)
    threadLimit = std::min<uint64_t>(threadLimit, limit);
  wantedTeams = std::min(wantedTeams, device.maxTeams);

  unsigned defaultThreads = settings.threads.load(std::memory_order_relaxed);
  if (isCpu(device))
    chooseForCpu(defaultThreads);
  else
    chooseForGpu(defaultThreads);
  narrow = iterations < narrowLimit && wantedTeams * threads < narrowLimit;
  if (!isCpu(device) && counted && !wantedTeams)
    describeLoop();
}

/// A value that is not positive asks for nothing, as in `num_teams(n / 128)` for a small `n`.
void Grid::readClauses(const GridClauses &clauses) {
  auto positive = [&](Operand operand) -> uint64_t {
    return std::max<int64_t>(operand.get(values), 0);
  };
  counted = !clauses.loop.empty();
  iterations = counted;
  for (const LoopBounds &loop : clauses.loop)
    if (__builtin_mul_overflow(iterations, tripCount(loop, values), &iterations))
      iterations = UINT64_MAX;

  if (mode == KernelMode::Serial || mode == KernelMode::Parallel ||
      (clauses.teamsIf && !clauses.teamsIf->get(values)))
    wantedTeams = 1;
  else if (clauses.numTeams)
    wantedTeams = positive(*clauses.numTeams);

  for (Operand limit : clauses.threadLimits)
    if (positive(limit))
      threadLimit = std::min(threadLimit, positive(limit));
  takesDefaultThreads = clauses.defaultThreads;
  for (Operand count : clauses.numThreads) {
    wantedThreads = std::max(wantedThreads, positive(count));
    takesDefaultThreads |= !positive(count);
  }
  if (mode == KernelMode::Serial || mode == KernelMode::Teams ||
      (clauses.parallelIf && !clauses.parallelIf->get(values)) ||
      (wantedThreads == 1 && !takesDefaultThreads))
    threadLimit = 1;
  inOrder = mode != KernelMode::Serial && wantedTeams == 1 && threadLimit == 1;
}

void Grid::chooseForCpu(unsigned defaultThreads) {
  uint64_t units = device.computeUnits;
  uint64_t work = counted ? std::max<uint64_t>(iterations, 1) : UINT64_MAX;
  // A count that was tuned for a GPU would bury a CPU in threads. OpenMP lets the limit be lower.
  if (mode == KernelMode::Parallel)
    wantedThreads = std::min(wantedThreads, std::max<uint64_t>(units, 64));
  else if (wantedThreads > std::max<uint64_t>(units, 16)) {
    wantedThreads = 0;
    takesDefaultThreads = true;
  }

  uint64_t size = std::max<uint64_t>({wantedThreads, takesDefaultThreads ? defaultThreads : 0, 1});
  size = std::min(size, threadLimit);
  uint64_t league = wantedTeams ? wantedTeams : std::clamp<uint64_t>(units / size, 1, work);
  if (takesDefaultThreads && !defaultThreads && 2 * league <= units) {
    uint64_t useful = mode == KernelMode::Generic ? UINT64_MAX : divideUp(work, league);
    size = std::max(size, std::min({units / league, useful, threadLimit}));
  }
  teams = league;
  threads = size;
  maxThreads = threads == 1;
}

void Grid::chooseForGpu(unsigned defaultThreads) {
  uint64_t warp = device.target.warpWidth ? device.target.warpWidth : 32;
  uint64_t size = defaultThreads;
  if (!size) {
    size = isSim(device) ? 2 * warp : mode == KernelMode::Generic ? usualTeam / 2 : usualTeam;
    // A short loop is spread over more compute units, in smaller teams.
    if (counted && mode == KernelMode::Spmd && !wantedTeams)
      while (size > warp && iterations < size * device.computeUnits)
        size /= 2;
  }
  isSizeFree = !defaultThreads && !wantedThreads;
  threads = std::min(std::max(wantedThreads, takesDefaultThreads ? size : 1), threadLimit);
  bool fillsDevice =
      !counted || mode != KernelMode::Spmd || iterations >= uint64_t{threads} * device.computeUnits;
  if (fillsDevice && std::has_single_bit(threads) && threads >= 2 * warp)
    shape.threads = threads;
  maxThreads = threads == 1 ? 1 : threads <= usualTeam ? usualTeam : std::bit_ceil(threads);
}

void Grid::describeLoop() {
  // Tiles add some idle threads. On `sim`, small programs get every form of a loop.
  constexpr uint64_t tileWidth = 32, mostOnSim = 32;
  uint64_t needed = teamsFor({});
  anyLeague =
      iterations < narrowLimit / 2 && needed <= (isSim(device) ? mostOnSim : device.maxTeams / 2);
  if (!anyLeague || !shape.threads || mode != KernelMode::Spmd)
    return;
  shape.manyWaves = needed >= 2 * fullLeague(device, threads);
  for (size_t loop = 0; nest.size() > 1 && loop < std::min<size_t>(nest.size(), 32); ++loop) {
    uint64_t trips = tripCount(nest[loop], values);
    bool isRound = isSim(device) ? trips > 3 : -trips % tileWidth <= trips / 8;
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

void Grid::fitTo(const devices::LoadedKernel &kernel) {
  threads = std::min(threads, kernel.maxThreads);
  if (isCpu(device))
    return;
  if (wantedTeams) {
    teams = wantedTeams;
    return;
  }
  if (const std::optional<NoLoopGrid> &noLoop = kernel.noLoop) {
    // A kernel with many registers may fill a multiprocessor better in smaller teams.
    if (isSizeFree && mode == KernelMode::Spmd && noLoop->takesAnyTeam() &&
        2 * kernel.bestThreads >= threads)
      threads = std::min(threads, kernel.bestThreads);
    teams = std::max<uint64_t>(teamsFor(*noLoop), 1);
    return;
  }

  // Where each team leaves many results, or each thread takes from the heap, few teams are best.
  constexpr uint64_t manyResults = 512, mostMemory = 256 << 20;
  uint64_t most = fullLeague(device, threads),
           few = std::min<uint64_t>(most, 2 * device.computeUnits);
  if (kernel.scratchPerTeam)
    most = std::min(kernel.heapPerThread || kernel.scratchPerTeam > manyResults ? few : most,
                    mostMemory / (kernel.scratchPerTeam + threads * kernel.heapPerThread));
  else if (kernel.usesHeap)
    most = few;
  else if (counted && !isSim(device) && !kernel.gathersAtomics)
    most = std::min(device.maxTeams, narrowLimit / 2 / std::bit_ceil(threads));
  else if (unsigned resident = kernel.residentTeams(threads))
    most = resident;

  teams = std::max<uint64_t>(counted ? std::min(teamsFor({}), most) : most, 1);
}

} // namespace ompjit::engine
