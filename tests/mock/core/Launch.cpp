#include "tests/mock/core/Launch.h"

#include <cfenv>
#include <random>

namespace ompjit::mock {
namespace {

/// Kernels run in the default floating-point state, and leave the host's as it was.
class DefaultArithmetic {
public:
  DefaultArithmetic() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultArithmetic() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

class Scheduler {
public:
  explicit Scheduler(Launch &launch)
      : launch(launch), random(settings.seed + 1),
        warps((launch.team.count() + launch.kernel.warpWidth - 1) / launch.kernel.warpWidth) {}

  void run() {
    uint64_t width = std::min(firstWidth, launch.residentTeams), idleRounds = 0;
    for (uint64_t round = 1;; ++round) {
      while (teams.size() < width && hasMoreTeams())
        start(*teams.emplace_back(launch.kernel.createTeam(launch)));
      if (teams.empty())
        return;
      uint64_t changes = launch.changes;
      if (runRound(idleRounds || round % longRoundEvery == 0) || changes != launch.changes)
        idleRounds = 0;
      else if (width < launch.residentTeams && hasMoreTeams())
        width = std::min(2 * width, launch.residentTeams);
      else if (++idleRounds > leastIdleRounds + idleTurns / (teams.size() * warps))
        failStuck(*teams[0], concat("all ", teams.size(), " resident teams wait on memory, with ",
                                    launch.grid.count() - started, " yet to start"));
    }
  }

private:
  static constexpr uint64_t firstWidth = 3;
  /// In instructions. Only a long turn is sure to reveal a spin.
  static constexpr int shortTurn = 400, longTurn = 1000, longRoundEvery = 8;
  /// A loop that polls may also count, and give up by itself. It gets this long to do so.
  static constexpr uint64_t leastIdleRounds = 100, idleTurns = 1'000'000;

  bool hasMoreTeams() const { return started < launch.grid.count(); }

  void start(Team &team) {
    team.number = started++;
    team.start();
  }

  bool anyWarpIs(const Team &team, Team::State state) const {
    for (unsigned warp = 0; warp < warps; ++warp)
      if (team.state(warp) == state)
        return true;
    return false;
  }

  /// Returns whether any warp did more than spin.
  bool runRound(bool longTurns) {
    bool worked = false;
    for (std::unique_ptr<Team> &team : teams) {
      for (unsigned first = random() % warps, turn = 0; turn < warps; ++turn)
        if (unsigned warp = (first + turn) % warps; team->state(warp) == Team::State::Runnable)
          worked |= team->run(warp, longTurns ? longTurn : 1 + int(random() % shortTurn));
      if (anyWarpIs(*team, Team::State::Runnable))
        continue;
      if (anyWarpIs(*team, Team::State::AtBarrier))
        failStuck(*team, "every thread of a team waits for others");
      worked = true;
      if (hasMoreTeams())
        start(*team);
      else
        team.reset();
    }
    std::erase(teams, nullptr);
    return worked;
  }

  [[noreturn]] void failStuck(const Team &team, const std::string &why) const {
    constexpr unsigned mostShown = 4;
    std::string text = concat("deadlock: ", why, "\n  in ", launch.describe(team.number));
    for (unsigned warp = 0, shown = 0; warp < warps && shown < mostShown; ++warp)
      if (team.state(warp) != Team::State::Ended) {
        text += team.describe(warp);
        ++shown;
      }
    fail(launchTimeout, text);
  }

  Launch &launch;
  std::minstd_rand random;
  const unsigned warps;
  uint64_t started = 0;
  std::vector<std::unique_ptr<Team>> teams;
};

} // namespace

void Launch::run() {
  DefaultArithmetic arithmetic;
  if (settings.races)
    races = std::make_unique<Races>(kernel, team.count());
  state = kernel.prepare(*this);
  Scheduler(*this).run();
  state.reset();
  recordCounts(*this);
  if (!races || races->reports.empty())
    return;
  for (const std::string &text : races->reports)
    report(text);
  fail(launchFailed, kernel.name, " fails, since it has a race");
}

std::string Launch::describe(uint64_t number) const {
  return concat("team ", number, " of ", kernel.name, " (grid ", grid.str(), ", team ", team.str(),
                ")");
}

void Request::fault(Code code, uint32_t thread, const std::string &what) const {
  constexpr const char *uses[] = {"a load", "a store", "an atomic update"};
  fail(code, uses[int(access.use)], " of ", access.bytes, " bytes by thread ", thread, " ", what);
}

void Request::findAllocation(uint32_t thread, uint64_t address) {
  constexpr uint64_t lowestHostAddress = 1 << 16;
  const Memory::Allocation *found = memory().find(address, access.bytes);
  if (found && found->device >= 0 && found->device != launch.device)
    fault(illegalAddress, thread, concat("is on another GPU: ", hex(address)));
  if (found)
    allocation = *found;
  else if (settings.pageable && address >= lowestHostAddress && address < Memory::heapStart)
    allocation = {address, access.bytes, reinterpret_cast<uint8_t *>(address)};
  else
    fault(illegalAddress, thread, concat("is out of bounds: ", memory().describe(address)));
}

void Request::countGlobal(uint64_t address) {
  constexpr uint64_t sectorBytes = 32;
  launch.counts.globalAtomics += access.use == Use::Update;
  uint64_t last = (address + access.bytes - 1) / sectorBytes;
  for (uint64_t sector = address / sectorBytes; sector <= last; ++sector)
    if (sectorCount == 0 ||
        (sectors[sectorCount - 1] != sector && sectorCount < std::size(sectors) &&
         std::count(sectors, sectors + sectorCount, sector) == 0))
      sectors[sectorCount++] = sector;
}

void Request::checkShared(uint32_t thread, uint64_t offset) {
  if (size_t words = alignUp(offset + access.bytes, 4) / 4; team.shadow.size() < words)
    team.shadow.resize(words);
  launch.races->access(access, team.number, thread, team.shadow.data(), offset, true);
}

} // namespace ompjit::mock
