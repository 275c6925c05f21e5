#include "tests/mock/core/Races.h"

#include "tests/mock/core/Kernel.h"

#include <algorithm>

namespace ompjit::mock {

/// A mark's thread is its team's number, and then this many bits for its number in the team.
constexpr unsigned threadBits = 10;
constexpr uint32_t threadMask = (1 << threadBits) - 1;
constexpr size_t mostReports = 4;
constexpr int inTeam = int(Scope::Team), onDevice = int(Scope::Device);

Races::Races(const Kernel &kernel, uint32_t teamThreads)
    : kernel(kernel), teamThreads(teamThreads) {}

Races::TeamClock &Races::clockOf(uint64_t team) {
  team &= UINT32_MAX >> threadBits;
  if (teams.size() <= team)
    teams.resize(team + 1);
  return teams[team];
}

template <typename Body>
void Races::advance(uint64_t team, uint32_t firstThread, uint64_t lanes, Body body) {
  TeamClock &clock = clockOf(team);
  clock.threads.resize(alignUp(teamThreads, kernel.warpWidth));
  ++now;
  forLanes(lanes, [&](unsigned lane) { body(clock, clock.threads[firstThread + lane]); });
}

void Races::acquire(uint64_t team, uint32_t firstThread, uint64_t lanes, Scope scope) {
  advance(team, firstThread, lanes, [&](TeamClock &clock, ThreadClock &thread) {
    thread.acquired[inTeam] = now;
    thread.acquired[onDevice] = std::max(thread.acquired[onDevice], clock.offered);
    if (scope == Scope::Device)
      thread.acquired[onDevice] = clock.acquired = now;
  });
}

void Races::release(uint64_t team, uint32_t firstThread, uint64_t lanes, Scope scope) {
  advance(team, firstThread, lanes, [&](TeamClock &clock, ThreadClock &thread) {
    thread.released[inTeam] = now;
    clock.offered = std::max(clock.offered, thread.acquired[onDevice]);
    if (scope == Scope::Team)
      return;
    thread.released[onDevice] = now;
    clock.released = clock.barrier;
    clock.passedOn = std::max(clock.passedOn, thread.acquired[inTeam]);
  });
}

void Races::warpBarrier(uint64_t team, uint32_t firstThread, uint64_t lanes) {
  // What one of the lanes has acquired, or goes on to release, then holds for all of them.
  release(team, firstThread, lanes, Scope::Team);
  advance(team, firstThread, lanes, [&](TeamClock &clock, ThreadClock &thread) {
    thread.warpBarrier = now;
    thread.acquired[onDevice] = std::max(thread.acquired[onDevice], clock.offered);
  });
}

void Races::teamBarrier(uint64_t team) {
  TeamClock &clock = clockOf(team);
  clock.barrier = ++now;
  clock.atBarrier = clock.acquired;
}

bool Races::isOrdered(const Mark &earlier, const Mark &later) {
  bool apart = (earlier.thread ^ later.thread) > threadMask;
  bool bothAtomic = earlier.atomicity + later.atomicity > int(Atomicity::Atomic);
  if (bothAtomic && !(apart && (earlier.isTeamScoped || later.isTeamScoped)))
    return true;
  clockOf(std::max(earlier.thread, later.thread) >> threadBits);
  const TeamClock &from = teams[earlier.thread >> threadBits];
  const TeamClock &to = teams[later.thread >> threadBits];
  auto clockOfThread = [](const TeamClock &team, const Mark &mark) {
    return team.threads.empty() ? ThreadClock() : team.threads[mark.thread & threadMask];
  };
  const Time time = earlier.time;
  if (!apart && to.barrier > time)
    return true;

  ThreadClock first = clockOfThread(from, earlier), second = clockOfThread(to, later);
  // An atomic access needs no release of its own: an acquire may have read what it left.
  bool isAtomic = Atomicity(earlier.atomicity) == Atomicity::Atomic;
  bool releasedInTeam = isAtomic || first.released[inTeam] > time;
  if (apart)
    return std::max(second.acquired[onDevice], to.atBarrier) > time &&
           ((isAtomic && !earlier.isTeamScoped) || first.released[onDevice] > time ||
            from.released > time || (releasedInTeam && from.passedOn > time));
  bool sameWarp = (earlier.thread ^ later.thread) < kernel.warpWidth;
  if (sameWarp && (kernel.isLockstep || std::min(first.warpBarrier, second.warpBarrier) > time))
    return true;
  return releasedInTeam && second.acquired[inTeam] > time;
}

[[gnu::noinline]] void Races::check(const Mark &earlier, Use use, const Mark &later,
                                    const Access &access, bool isShared) {
  bool isLeftOver = isShared && (earlier.thread ^ later.thread) > threadMask;
  // Two stores may be atomic ones, and a load the first of a compare-and-swap loop.
  auto before = Atomicity(earlier.atomicity);
  bool mayBeRelaxed = access.atomicity == Atomicity::Perhaps && use == Use::Write && !isShared &&
                      before == (access.use == Use::Write ? Atomicity::Perhaps : Atomicity::Atomic);
  if (!(earlier.bytes & later.bytes) || isLeftOver || mayBeRelaxed ||
      reports.size() == mostReports || (!access.isNonCoherent && isOrdered(earlier, later)) ||
      !reported.insert(std::minmax<uint32_t>({uint32_t(earlier.site), uint32_t(later.site)}))
           .second)
    return;
  auto line = [&](const Mark &mark, Use what) {
    return concat("\n  a ", what == Use::Read ? "read" : "write", " by thread ",
                  mark.thread & threadMask, " of team ", mark.thread >> threadBits, ", at ",
                  kernel.describe(mark.site));
  };
  reports.push_back(concat(access.isNonCoherent ? "a non-coherent load after a write" : "a race",
                           " in ", isShared ? "team" : "global", " memory, in ", kernel.name,
                           line(earlier, use), line(later, access.use)));
}

void Races::access(const Access &access, uint64_t team, uint32_t thread, ShadowWord *words,
                   uint64_t offset, bool isShared) {
  Mark mark{.time = now,
            .site = access.site,
            .bytes = 0b1111,
            .atomicity = uint64_t(access.atomicity),
            .isTeamScoped = access.scope == Scope::Team,
            .thread = uint32_t(team << threadBits | thread)};
  // No instruction marks a load of LDS as acquiring, so any that reads an atomic's result may be.
  if (const Mark &last = words[offset / 4].write;
      isShared && access.use == Use::Read && access.atomicity == Atomicity::Perhaps &&
      last.time >= start && Atomicity(last.atomicity) == Atomicity::Atomic)
    acquire(team, thread, 1, Scope::Team);
  auto visit = [&](ShadowWord &word) {
    if (word.write.time >= start && (word.write.thread != mark.thread || access.isNonCoherent))
      check(word.write, Use::Write, mark, access, isShared);
    if (access.use != Use::Read && word.read.time >= start && word.read.thread != mark.thread)
      check(word.read, Use::Read, mark, access, isShared);
    (access.use == Use::Read ? word.read : word.write) = mark;
  };
  const uint64_t end = offset + access.bytes;
  if ((offset | end) % 4 == 0) {
    std::for_each(words + offset / 4, words + end / 4, visit);
    return;
  }
  for (uint64_t at = offset; at < end; at = (at | 3) + 1) {
    mark.bytes = ((1 << std::min<uint64_t>(end - at, 4)) - 1) << at % 4;
    visit(words[at / 4]);
  }
}

} // namespace ompjit::mock
