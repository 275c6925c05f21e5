#include "devices/sim/Grid.h"

#include "devices/sim/RaceReport.h"
#include "support/Try.h"

#include <algorithm>

namespace ompjit::devices::sim {
namespace {

using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using State = Thread::State;

constexpr uint32_t maxResidentTeams = 3, maxResidentThreads = 512;
/// Deferred threads run after this many turns at the latest, since others may spin on them.
constexpr unsigned maxDeferredTurns = 1 << 14;
/// Threads that drift apart miss the cache at every look at a byte's history. The race detector
/// needs no luck, so after this many accesses they take equal turns, in a ring.
constexpr uint64_t hostileAccesses = 1 << 14;
constexpr uint32_t steadyTurn = 96;
/// Rounds in which every thread that can run only pauses, before that counts as a deadlock.
/// More than the pauses of a lane that waits for its turn in a warp.
constexpr unsigned maxIdleRounds = 256;

} // namespace

thread_local Grid *Grid::current = nullptr;

uint64_t Grid::random(uint64_t bound) {
  // SplitMix64: the same orders with every standard library.
  uint64_t bits = randomState += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return (bits >> 32) * bound >> 32;
}

Status Grid::run() {
  teams.resize(
      std::min(shape.teams, std::clamp(maxResidentThreads / shape.threads, 2U, maxResidentTeams)));
  firstTeam = random(shape.teams);
  backwards = random(2);
  for (Team &team : teams) {
    team.memory = Block::create(shape.teamMemory);
    if (!team.memory)
      return makeError(ErrorKind::OutOfMemory, "the host has no room for a team's memory");
    admit(team);
  }

  Grid *outer = std::exchange(current, this);
  for (unsigned turns = 1; !error; ++turns) {
    if ((runnable.empty() || turns % maxDeferredTurns == 0) && !refill())
      break;
    // The last is the one that has just run.
    size_t count = runnable.size();
    std::swap(runnable[isSteady() && count > 1 ? turns % (count - 1) : random(count)],
              runnable.back());
    Thread &next = *runnable.back();
    runnable.pop_back();
    resume(next);
  }
  current = outer;

  // A suspended fiber owns nothing but its stack.
  for (Team &team : teams)
    for (Thread &member : team.threads)
      if (member.stackTop)
        stacks.give(member.stackTop);
  if (error)
    return std::move(*error);
  printWarnings();
  return {};
}

void Grid::printWarnings() {
  // Either access of a race may come first.
  for (const auto &[checks, warning] : raceWarnings) {
    auto [first, second] = std::minmax(checks.first->line, checks.second->line);
    watchers.warnings.print(concat(warning.location.file, ":", first, ":", second), warning);
  }
  for (const auto &[loop, assignments] : racedScalars) {
    Error warning = describePrivatised(assignments, loop.second);
    watchers.warnings.print(concat(warning.location.file, ":", loop.first, warning.notes.back()),
                            warning);
  }
}

bool Grid::isSteady() const { return findsRaces && accesses >= hostileAccesses; }

void Grid::admit(Team &team) {
  uint32_t position = (uint64_t(firstTeam) + nextTeam++) % shape.teams;
  team.number = backwards ? shape.teams - 1 - position : position;
  team.alive = shape.threads;
  team.firstReturned = nullptr;
  team.memory->markUnwritten(team.memory->begin, team.memory->size);
  races.history.forget(team.memory->begin, team.memory->size);
  team.clock = {.number = team.number};
  team.threads.resize(shape.threads);
  team.threadClocks.resize(shape.threads);
  team.warps.assign((shape.threads + shape.warpWidth - 1) / shape.warpWidth, {});
  for (uint32_t number = 0; number < shape.threads; ++number) {
    team.threads[number] = {.team = &team, .number = number, .state = State::AtBarrier};
    team.threadClocks[number] = races.ordering.start(team.clock, number);
    ++team.warps[number / shape.warpWidth].alive;
  }
  release(team);
}

/// Lets the threads at a barrier go. Half of the time one warp falls behind.
void Grid::release(Team &team) {
  Ordering::passBarrier(team.threadClocks);
  uint64_t slowWarp = random(2 * team.warps.size());
  for (Thread &member : team.threads) {
    if (member.state != State::AtBarrier)
      continue;
    member.state = State::Runnable;
    (member.number / shape.warpWidth == slowWarp ? deferred : runnable).push_back(&member);
  }
  team.waiting = 0;
  team.firstWaiting = nullptr;
}

/// Makes the deferred threads runnable. Gives false if no thread can ever run again.
bool Grid::refill() {
  settleUpdate();
  bool idle = runnable.empty() && changes == changesAtRefill;
  idleRounds = idle ? idleRounds + 1 : 0;
  changesAtRefill = changes;
  runnable.insert(runnable.end(), deferred.begin(), deferred.end());
  deferred.clear();
  if (!runnable.empty() && idleRounds < maxIdleRounds)
    return true;
  reportDeadlock();
  return false;
}

void Grid::resume(Thread &next) {
  if (!next.stackTop) {
    next.stackTop = stacks.take();
    if (!next.stackTop) {
      error = makeError(ErrorKind::OutOfMemory, "the host has no room for a thread's stack");
      return;
    }
    next.context = make_fcontext(next.stackTop, StackPool::size, start);
  }
  // Short turns split a load from its store; long ones let a thread run far ahead.
  constexpr uint32_t longest[] = {2, 8, 64, 2048};
  turn = isSteady() ? steadyTurn : 1 + random(longest[random(std::size(longest))]);
  accesses += turn;
  thread = &next;
  next.context = jump_fcontext(next.context, nullptr).fctx;
  accesses -= turn;
  if (error)
    return;

  if (next.state == State::Paused) {
    deferred.push_back(&next);
    return;
  }
  if (next.state == State::Runnable) {
    runnable.push_back(&next);
    return;
  }
  ++changes;
  if (next.state == State::AtBarrier) {
    arriveAtBarrier(next);
  } else if (next.state == State::AtShuffle) {
    ++next.team->warps[next.number / shape.warpWidth].waiting;
    completeShuffle(*next.team, next.number / shape.warpWidth);
  } else {
    retire(next);
  }
}

void Grid::suspend(State state) {
  thread->state = state;
  scheduler = jump_fcontext(scheduler, nullptr).fctx;
}

void Grid::start(boost::context::detail::transfer_t from) {
  Grid &grid = running();
  grid.scheduler = from.fctx;
  Team &team = *grid.thread->team;
  abi::ThreadPlace place{
      .team = team.number,
      .teams = grid.shape.teams,
      .thread = grid.thread->number,
      .threads = grid.shape.threads,
      .teamMemory = team.memory->begin,
      .barrier = [](const abi::ThreadPlace *) { running().suspend(State::AtBarrier); },
      .pause = [](const abi::ThreadPlace *) { running().suspend(State::Paused); },
      .shuffleDown =
          [](const abi::ThreadPlace *, uint32_t value, uint32_t distance) {
            Thread &lane = *running().thread;
            lane.value = value;
            lane.distance = distance;
            running().suspend(State::AtShuffle);
            return lane.shuffled;
          },
      .exit = [](const abi::ThreadPlace *) { running().suspend(State::Exited); }};
  grid.shape.entry(&place, grid.shape.slots.data());
  grid.suspend(State::Returned);
}

void Grid::arriveAtBarrier(Thread &arriving) {
  Team &team = *arriving.team;
  if (!team.firstWaiting)
    team.firstWaiting = &arriving;
  const Thread &first = *team.firstWaiting;
  if (!stopped && (team.firstReturned || first.barrier != arriving.barrier)) {
    Error fault = makeError(ErrorKind::Fault, "not all threads of the team reach this barrier");
    fault.notes.push_back(
        team.firstReturned ? concat("thread ", team.firstReturned->number, " has left the kernel")
                           : concat("thread ", first.number, " waits at another barrier",
                                    atPlace(locate(first.barrier))));
    return report(arriving, arriving.barrier, std::move(fault));
  }
  if (++team.waiting == team.alive)
    release(team);
}

void Grid::completeShuffle(Team &team, uint32_t warp) {
  Team::Warp &counts = team.warps[warp];
  if (counts.waiting == 0 || counts.waiting != counts.alive)
    return;
  counts.waiting = 0;
  uint32_t first = warp * shape.warpWidth;
  auto lanes =
      std::span(team.threads).subspan(first, std::min(shape.warpWidth, shape.threads - first));
  for (uint64_t index = 0; index < lanes.size(); ++index) {
    Thread &lane = lanes[index];
    if (lane.state == State::Returned && !stopped)
      return report(
          lane, nullptr,
          makeError(ErrorKind::Fault, "a thread left the kernel while its warp shuffles"));
    if (lane.state != State::AtShuffle)
      continue;
    uint64_t source = index + lane.distance;
    // A GPU gives anything for a lane that a short last warp lacks.
    lane.shuffled = source < lanes.size()      ? lanes[source].value
                    : source < shape.warpWidth ? UINT32_MAX
                                               : lane.value;
    lane.state = State::Runnable;
    runnable.push_back(&lane);
  }
}

void Grid::retire(Thread &ended) {
  stacks.give(std::exchange(ended.stackTop, nullptr));
  Team &team = *ended.team;
  stopped |= ended.state == State::Exited;
  if (!team.firstReturned)
    team.firstReturned = &ended;
  if (team.firstWaiting && !stopped)
    return arriveAtBarrier(*team.firstWaiting);

  uint32_t warp = ended.number / shape.warpWidth;
  --team.warps[warp].alive;
  completeShuffle(team, warp);
  if (--team.alive == 0) {
    if (nextTeam < shape.teams && !stopped)
      admit(team);
  } else if (team.waiting == team.alive) {
    release(team);
  }
}

void Grid::reportDeadlock() {
  // A spinning thread says more about the cause than those that wait for it at a barrier.
  for (State state : {State::Paused, State::AtShuffle, State::AtBarrier})
    for (const Team &team : teams)
      for (const Thread &member : team.threads)
        if (member.state == state) {
          Error fault = makeError(ErrorKind::Fault, "deadlock: no thread can ever end this wait");
          if (team.firstWaiting)
            fault.notes.push_back(
                concat("thread ", team.firstWaiting->number, " waits at a barrier",
                       atPlace(locate(team.firstWaiting->barrier)), " that not all threads reach"));
          return report(member, nullptr, std::move(fault));
        }
}

void Grid::noteUpdate(const void *address, uint64_t bytes) {
  settleUpdate();
  update.address = address;
  update.bytes = std::min<uint64_t>(bytes, sizeof update.before);
  std::memcpy(update.before, address, update.bytes);
}

void Grid::forget(const Block &block) {
  settleUpdate();
  std::ranges::replace(recent, &block, nullptr);
  races.history.forget(block.begin, block.size);
}

void Grid::settleUpdate() {
  if (update.address && std::memcmp(update.address, update.before, update.bytes) != 0)
    ++changes;
  update.address = nullptr;
}

void Grid::report(const Thread &culprit, const Check *check, Error fault) {
  fault.location = locate(check && check->line ? check : culprit.lastLine);
  fault.notes.push_back(concat("in thread ", culprit.number, " of ", shape.threads, ", team ",
                               culprit.team->number, " of ", shape.teams));
  error = std::move(fault);
}

} // namespace ompjit::devices::sim
