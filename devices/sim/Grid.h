// One running launch: its teams, their threads, and the order in which those run.
#pragma once

#include "abi/KernelAbi.h"
#include "abi/SimAbi.h"
#include "devices/sim/Races.h"
#include "devices/sim/SimMemory.h"
#include "devices/sim/Stacks.h"

#include <boost/context/detail/fcontext.hpp>

#include <span>

namespace ompjit::devices::sim {

class StaleCopies;
struct Team;

struct Thread {
  enum class State : uint8_t { Runnable, AtBarrier, AtShuffle, Paused, Returned, Exited };

  Team *team = nullptr;
  uint32_t number = 0;
  State state = State::Runnable;
  char *stackTop = nullptr; ///< Null until it first runs, and once it has ended.
  boost::context::detail::fcontext_t context = nullptr;
  const Check *lastLine = nullptr; ///< The last check with a source line that it passed.
  const Check *barrier = nullptr;  ///< The last barrier that it came to.
  uint32_t value = 0, distance = 0, shuffled = 0;

  ThreadClock &clock() const;

  bool ownsStack(const void *address, uint64_t bytes) const {
    uint64_t depth = uintptr_t(stackTop) - uintptr_t(address);
    return depth <= StackPool::size && bytes <= depth;
  }
};

struct Team {
  struct Warp {
    uint32_t alive = 0, waiting = 0;
  };

  uint32_t number = 0;
  std::vector<Thread> threads;
  std::vector<Warp> warps;
  std::unique_ptr<Block> memory;
  uint32_t alive = 0, waiting = 0;
  Thread *firstWaiting = nullptr, *firstReturned = nullptr;
  TeamClock clock;
  std::vector<ThreadClock> threadClocks;
};

inline ThreadClock &Thread::clock() const { return team->threadClocks[number]; }

/// The checks that a user can turn off, or make into warnings.
struct Watchers {
  Severity races;
  StaleCopies *staleCopies; ///< Null if it is off.
  Warnings &warnings;
};

/// Runs a kernel on fibers of the calling thread. A few teams are resident at a time. The next
/// thread to run, and how many accesses it makes before it loses its turn, are drawn from the
/// seed; so is a warp that, after a barrier, falls behind all others.
class Grid {
public:
  struct Shape {
    abi::HostEntry entry;
    std::span<const uint64_t> slots;
    uint32_t teams, threads, warpWidth;
    uint64_t teamMemory;
    uint64_t seed;
    bool reachesHost = false;
    uint64_t launch = 0; ///< Its number on the device, from 1.
  };

  Grid(const Shape &shape, Memory &memory, StackPool &stacks, const Watchers &watchers)
      : shape(shape), memory(memory), stacks(stacks), watchers(watchers), races(shape.threads),
        findsRaces(watchers.races != Severity::Off && (shape.teams > 1 || shape.threads > 1)),
        randomState(shape.seed) {}

  Status run();

  // The rest is for the code that runs on a thread's fiber.

  static Grid &running() { return *current; }

  /// Counts an access against the running thread's turn, and may let others run first.
  void preempt() {
    if (--turn == 0)
      suspend(Thread::State::Runnable);
  }
  /// Tells that memory changes, which may be what a paused thread waits for.
  void noteWrite() { ++changes; }
  /// Likewise for an atomic update, which counts only if it leaves a new value.
  void noteUpdate(const void *address, uint64_t bytes);
  /// Drops what refers to a block that is about to be freed.
  void forget(const Block &block);
  /// Ends the launch with a fault of the running thread, at `check`. The fiber is never resumed,
  /// so the error comes from a function: nothing that needs destroying stays on its stack.
  template <typename Describe>
  [[noreturn, gnu::noinline]] void fail(const Check *check, Describe describe) {
    report(*thread, check, describe());
    suspend(Thread::State::Exited);
    __builtin_unreachable();
  }

  const Shape shape;
  Memory &memory;
  StackPool &stacks;
  const Watchers &watchers;
  RaceDetector races;
  const bool findsRaces;
  /// The races that are no error, by their two instructions, to be shown if the launch has none.
  std::map<std::pair<const Check *, const Check *>, Error> raceWarnings;
  /// The variables to which several threads have given the same value.
  std::set<std::string> resetVariables;
  /// The assignments that would race but for privatisation: by their loop's line, and by whether
  /// they accumulate.
  std::map<std::pair<uint32_t, bool>, std::vector<const Check *>> racedScalars;
  Thread *thread = nullptr; ///< The running one.
  std::vector<Team> teams;  ///< The resident ones.
  bool stopped = false;     ///< A thread has exited, so others may find work of its undone.
  /// The block that a check found last, by the hash of the check's address.
  Block *recent[256] = {};

private:
  uint64_t random(uint64_t bound);
  bool isSteady() const;
  void admit(Team &team);
  void release(Team &team);
  bool refill();
  void resume(Thread &next);
  void suspend(Thread::State state);
  void settleUpdate();

  void arriveAtBarrier(Thread &arriving);
  void completeShuffle(Team &team, uint32_t warp);
  void retire(Thread &ended);
  void printWarnings();
  void reportDeadlock();
  void report(const Thread &culprit, const Check *check, Error fault);

  static void start(boost::context::detail::transfer_t from);

  static thread_local Grid *current;
  boost::context::detail::fcontext_t scheduler = nullptr;
  std::vector<Thread *> runnable;
  std::vector<Thread *> deferred;       ///< Paused or behind: they run once no other thread can.
  uint32_t nextTeam = 0, firstTeam = 0; ///< Teams start anywhere, and go on in either direction.
  bool backwards = false;
  uint32_t turn = 0;     ///< The accesses that the running thread has left.
  uint64_t accesses = 0; ///< Of all turns so far.
  uint64_t randomState;
  std::optional<Error> error;

  uint64_t changes = 0, changesAtRefill = 0;
  unsigned idleRounds = 0;
  struct {
    const void *address = nullptr;
    uint64_t bytes = 0;
    char before[16];
  } update;
};

} // namespace ompjit::devices::sim
