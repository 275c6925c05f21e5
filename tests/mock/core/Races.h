// Finds accesses that the GPU's memory model leaves unordered, for OMPJIT_MOCK_RACES.
#pragma once

#include "tests/mock/core/Support.h"

#include <set>
#include <vector>

namespace ompjit::mock {

class Kernel;

enum class Use : uint8_t { Read, Write, Update };
/// Which threads an atomic access or a fence is in order with.
enum class Scope : uint8_t { Team, Device };
/// Two atomic accesses do not race. `Perhaps` is for an instruction that serves plain and relaxed
/// accesses alike: it does not race with an `Atomic` one. It does with another such, unless both
/// write global memory.
enum class Atomicity : uint8_t { Plain, Perhaps, Atomic };

/// What one instruction does to memory, in each of its lanes.
struct Access {
  Use use = Use::Read;
  Atomicity atomicity = Atomicity::Plain;
  Scope scope = Scope::Device;
  bool isNonCoherent = false; ///< A load that no write of this launch may precede.
  uint32_t bytes = 0;
  uint32_t site = 0; ///< Which instruction, below 2^21. The kernel can describe it.
};

/// The last write and the last read of four bytes.
struct ShadowWord {
  struct [[gnu::packed, gnu::aligned(4)]] Mark {
    uint64_t time : 36, site : 21, bytes : 4, atomicity : 2, isTeamScoped : 1;
    uint32_t thread; ///< Its number in the launch.
  };
  Mark write, read;
};

/// The interpreters make every access in order, so a missing barrier or fence would go unseen.
///
/// An access is in order with an earlier one of another thread if a barrier came between them, or
/// if the first thread released after it and the second acquired after that, in a scope that holds
/// both. The two need not have used the same flag, and only a word's last read and write are kept,
/// so a race can be missed. What is reported is a race.
class Races {
public:
  Races(const Kernel &kernel, uint32_t teamThreads);

  /// Threads are numbered within their team. `lanes` are those from `firstThread` on. An acquire
  /// comes after the access that has it, and a release before.
  void acquire(uint64_t team, uint32_t firstThread, uint64_t lanes, Scope scope);
  void release(uint64_t team, uint32_t firstThread, uint64_t lanes, Scope scope);
  void warpBarrier(uint64_t team, uint32_t firstThread, uint64_t lanes);
  void teamBarrier(uint64_t team);

  /// `Request` calls this. `words` is the shadow of the memory in which `offset` counts.
  void access(const Access &access, uint64_t team, uint32_t thread, ShadowWord *words,
              uint64_t offset, bool isShared);

  /// The first few, each of another pair of instructions.
  std::vector<std::string> reports;

private:
  using Time = uint64_t;
  using Mark = ShadowWord::Mark;

  /// When each last happened. The arrays are indexed by scope.
  struct ThreadClock {
    Time warpBarrier = 0, released[2] = {}, acquired[2] = {};
  };
  struct TeamClock {
    Time barrier = 0;
    Time released = 0;  ///< The last barrier that a thread followed with a device-wide release.
    Time passedOn = 0;  ///< The same for an acquire within the team.
    Time acquired = 0;  ///< The last device-wide acquire of any thread.
    Time atBarrier = 0; ///< `acquired` as of the last barrier, which holds for all threads.
    Time offered = 0;   ///< A device-wide acquire that a release within the team has followed.
    std::vector<ThreadClock> threads; ///< Empty until one of them synchronises.
  };

  TeamClock &clockOf(uint64_t team);
  template <typename Body>
  void advance(uint64_t team, uint32_t firstThread, uint64_t lanes, Body body);
  bool isOrdered(const Mark &earlier, const Mark &later);
  void check(const Mark &earlier, Use use, const Mark &later, const Access &access, bool isShared);

  /// It runs on from launch to launch, so that shadows need no clearing.
  static inline Time now = 0;
  const Time start = ++now;
  const Kernel &kernel;
  const uint32_t teamThreads;
  std::vector<TeamClock> teams;
  std::set<std::pair<uint32_t, uint32_t>> reported;
};

} // namespace ompjit::mock
