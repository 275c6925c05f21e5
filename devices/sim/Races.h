// Finds the data races of one launch.
#pragma once

#include "devices/sim/Findings.h"
#include "devices/sim/History.h"

#include <map>

namespace ompjit::devices::sim {

using abi::sim::Check;

/// Two accesses to the same byte, of which at least one writes and one is not atomic, and neither
/// happens before the other.
struct Race {
  struct Side {
    Access::Kind kind;
    const Check *check; ///< Null if it is not known.
    uint32_t loop;      ///< The line of the shared loop that it is in, or 0.
    uint32_t team, thread;
  };

  Side earlier, later;
  const char *address;
  /// Whatever writes there stores the value that is there already.
  bool isSilent;
  /// Both are plain writes, and the kernel has not read there.
  bool isUnread;
};

class RaceDetector {
public:
  explicit RaceDetector(uint32_t threadsPerTeam) : ordering(threadsPerTeam) {}

  /// Records an access. Gives a race that it is part of, which lasts until the next call, or null.
  /// `isSilent` says that a write changes nothing.
  const Race *note(ThreadClock &thread, const Check &check, Access::Kind kind, const void *address,
                   uint64_t bytes, Owner owner, bool isSilent);

  /// Records an assignment to a privatised scalar. Gives true, once, if it would have been a race.
  bool notePrivatised(const ThreadClock &thread, const Check &check, bool isSharedByTeams);

  Ordering ordering;
  History history;

private:
  struct Instruction {
    const Check *check = nullptr;
    uint32_t loop = 0;
  };
  struct Assignments {
    bool raced = false;
    std::map<const TeamClock *, std::pair<uint64_t, uint32_t>> last; ///< The thread and its time.
  };

  Access stamp(const ThreadClock &thread, const Check &check, Access::Kind kind, bool isSilent);
  void keepAmongOthers(History::Page &page, uint64_t cell, Access access, bool firstIsPast,
                       bool secondIsPast) const;

  std::vector<Instruction> instructions; ///< By the index of their check.
  std::unordered_map<const Check *, Assignments> privatised;
  Race race{};
};

} // namespace ompjit::devices::sim
