// Which accesses of a launch happen before which.
#pragma once

#include "abi/SimAbi.h"
#include "devices/sim/VectorClock.h"

#include <span>
#include <unordered_map>

namespace ompjit::devices::sim {

/// Who made an access, and when.
struct Access {
  enum Kind : uint8_t { Read, AtomicRead, AtomicWrite, Write };
  static constexpr unsigned threadBits = 22, timeBits = 24, checkBits = 14;

  uint64_t time : timeBits = 0; ///< The thread's own. 0 stands for no access.
  uint64_t thread : threadBits = 0;
  uint64_t check : checkBits = 0; ///< Its index, or the largest number if that does not fit.
  uint64_t kind : 2 = Read;
  uint64_t floating : 1 = false; ///< In a floating iteration.
  uint64_t silent : 1 = false;   ///< A write of the value that was there.

  explicit operator bool() const { return time != 0; }
};

/// A thread's time passes at each barrier, release and floating iteration. A barrier gives all of
/// a team's threads the same time, so only locks and atomics need vector clocks.
struct TeamClock {
  uint32_t number = 0;
  uint32_t barrier = 1; ///< All that the team did before this time happens before what it does now.
  /// In a floating iteration of `distribute`: when it began, and when the team's first did.
  uint32_t iteration = 0, firstIteration = 0;
};

struct ThreadClock {
  TeamClock *team = nullptr;
  uint64_t id = 0; ///< The team's number, then the thread's.
  uint32_t time = 1;
  uint32_t floatingSince = 0; ///< 0 outside a floating iteration.
  uint32_t loop = 0;          ///< The line of the worksharing loop that it is in, or 0.
  bool isOddArrival = false;  ///< At the barriers of a region that has only some of the team.
  VectorClock known;          ///< What it has acquired.
  VectorClock seen;           ///< What its relaxed reads will have acquired, after a fence.
  VectorClock fenced;         ///< What its relaxed writes release, since its last fence.
};

/// Who may have an address for itself, and so reuse it from one floating iteration to the next.
enum class Owner : uint8_t { Nobody, Team, Thread };

class Ordering {
public:
  explicit Ordering(uint32_t threadsPerTeam);

  ThreadClock start(TeamClock &team, uint32_t thread) const {
    return {.team = &team, .id = uint64_t(team.number) << teamShift | thread};
  }
  uint32_t teamOf(uint64_t id) const { return id >> teamShift; }
  uint32_t threadOf(uint64_t id) const { return id & ((1U << teamShift) - 1); }

  /// Whether an `Access` has room to name the thread and its time.
  static bool canRecord(const ThreadClock &thread) {
    return !(thread.id >> Access::threadBits) && !(thread.time >> Access::timeBits);
  }

  /// Whether `earlier` happens before what `thread` does now.
  bool precedes(Access earlier, const ThreadClock &thread, Owner owner) const {
    const TeamClock &team = *thread.team;
    bool mightBeAnotherTeam = earlier.time < team.iteration &&
                              earlier.time >= team.firstIteration && owner == Owner::Nobody;
    if (teamOf(earlier.thread) == team.number && !mightBeAnotherTeam) {
      if (earlier.time < team.barrier)
        return true;
      if (earlier.thread == thread.id &&
          (owner == Owner::Thread ||
           (thread.floatingSince ? earlier.time >= thread.floatingSince : !earlier.floating)))
        return true;
    }
    // A lock also orders two iterations that one thread or team happened to run.
    return !thread.known.empty() && isAcquired(earlier, thread);
  }

  /// All threads of a team have met.
  static void passBarrier(std::span<ThreadClock> threads);
  static void passLoopPoint(ThreadClock &thread, abi::sim::LoopPoint point, uint32_t line);
  void passFence(ThreadClock &thread, const abi::sim::Check &check) const;

  void readAtomically(ThreadClock &thread, const abi::sim::Check &check, const void *address);
  /// An update passes on what earlier writes have released, and a mere store does not.
  void writeAtomically(ThreadClock &thread, const abi::sim::Check &check, const void *address,
                       bool isUpdate);

private:
  /// Clocks have a key for each thread, and one for each team's last barrier.
  static uint32_t threadKey(uint64_t id) { return 2 * id; }
  uint32_t teamKey(uint64_t id) const { return threadKey(id >> teamShift << teamShift) + 1; }

  bool isAcquired(Access earlier, const ThreadClock &thread) const;
  /// All that happens before this point of the thread, whose time then passes.
  VectorClock release(ThreadClock &thread) const;

  unsigned teamShift;
  std::unordered_map<const void *, VectorClock> released; ///< By the atomic's address.
};

} // namespace ompjit::devices::sim
