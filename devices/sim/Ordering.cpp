#include "devices/sim/Ordering.h"

#include <algorithm>
#include <bit>

namespace ompjit::devices::sim {

using abi::sim::Check;
using abi::sim::LoopPoint;

/// Time stands still before it could wrap. By then no access is recorded any more.
static uint32_t after(uint32_t time) { return time + (time != UINT32_MAX); }

Ordering::Ordering(uint32_t threadsPerTeam) : teamShift(std::bit_width(threadsPerTeam - 1)) {}

bool Ordering::isAcquired(Access earlier, const ThreadClock &thread) const {
  return earlier.time <= thread.known[threadKey(earlier.thread)] ||
         earlier.time < thread.known[teamKey(earlier.thread)];
}

VectorClock Ordering::release(ThreadClock &thread) const {
  VectorClock clock = thread.known;
  if (!(thread.id >> Access::threadBits)) {
    clock.raise(threadKey(thread.id), thread.time);
    clock.raise(teamKey(thread.id), thread.team->barrier);
  }
  thread.time = after(thread.time);
  return clock;
}

void Ordering::passBarrier(std::span<ThreadClock> threads) {
  uint32_t latest = 0;
  VectorClock known;
  for (const ThreadClock &thread : threads) {
    latest = std::max(latest, thread.time);
    known.join(thread.known);
  }
  threads.front().team->barrier = after(latest);
  for (ThreadClock &thread : threads) {
    thread.time = after(latest);
    thread.known = known;
    thread.isOddArrival = false;
  }
}

void Ordering::passLoopPoint(ThreadClock &thread, LoopPoint point, uint32_t line) {
  TeamClock &team = *thread.team;
  switch (point) {
  case LoopPoint::FloatingIteration:
    thread.floatingSince = thread.time = after(thread.time);
    [[fallthrough]];
  case LoopPoint::Iteration:
    thread.loop = line;
    break;
  case LoopPoint::End:
    thread.floatingSince = thread.loop = 0;
    break;
  case LoopPoint::FloatingTeamIteration:
    // The other threads have done nothing since the last barrier, and will wait at the next.
    team.iteration = thread.time = after(thread.time);
    if (!team.firstIteration)
      team.firstIteration = team.iteration;
    thread.loop = line;
    break;
  case LoopPoint::TeamEnd:
    team.iteration = thread.loop = 0;
    break;
  }
}

void Ordering::passFence(ThreadClock &thread, const Check &check) const {
  if (check.is(Check::Acquires))
    thread.known.join(thread.seen);
  if (check.is(Check::Releases))
    thread.fenced = release(thread);
}

void Ordering::readAtomically(ThreadClock &thread, const Check &check, const void *address) {
  if (auto found = released.find(address); found != released.end())
    (check.is(Check::Acquires) ? thread.known : thread.seen).join(found->second);
}

void Ordering::writeAtomically(ThreadClock &thread, const Check &check, const void *address,
                               bool isUpdate) {
  if (!isUpdate)
    released.erase(address);
  if (check.is(Check::Releases))
    released[address].join(release(thread));
  else if (!thread.fenced.empty())
    released[address].join(thread.fenced);
}

} // namespace ompjit::devices::sim
