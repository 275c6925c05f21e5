// One run of a kernel, and how its warps reach memory.
#pragma once

#include "tests/mock/core/Counts.h"
#include "tests/mock/core/Kernel.h"
#include "tests/mock/core/Memory.h"
#include "tests/mock/core/Settings.h"

#include <algorithm>
#include <array>

namespace ompjit::mock {

struct Shape {
  Dim3 grid, team;
  uint32_t dynamicShared = 0;
};

struct Launch : Shape {
  /// Runs the grid to its end, and throws at a fault, a deadlock or a race.
  ///
  /// Three teams run at once, their warps in turns whose order and length come from the seed. More
  /// start only while all spin, up to `residentTeams`. If those all spin too, or a team's warps
  /// all wait, that is a deadlock.
  void run();

  /// "team 3 of KERNEL (grid 8x1x1, team 128x1x1)"
  std::string describe(uint64_t team) const;

  Kernel &kernel;
  std::vector<uint8_t> parameters;
  int device = 0;
  uint32_t computeUnits = 1;
  uint64_t residentTeams = 1;
  uint64_t stackLimit = 0; ///< The device's limit for a thread, or `Kernel::stackBytes` if more.

  std::shared_ptr<void> state; ///< The interpreter's own.
  Counts counts;
  std::unique_ptr<Races> races; ///< Null unless they are checked.
  /// Counts the writes that another thread might be waiting for. `Request` adds stores; the
  /// interpreter adds each atomic update that changes a value.
  uint64_t changes = 0;
  std::array<Memory::Allocation, 16> recent; ///< The allocations last used, by site.
};

/// One instruction's accesses to global and team memory, in the lanes of one warp. It checks
/// bounds and races, and counts. Alignment and the bounds of team memory are the interpreter's.
class Request {
public:
  Request(Launch &launch, Team &team, const Access &access)
      : launch(launch), team(team), access(access),
        allocation(launch.recent[access.site % launch.recent.size()]) {}
  Request(const Request &) = delete;

  ~Request() {
    if (access.use != Use::Update)
      (access.use == Use::Read ? launch.counts.sectorsRead : launch.counts.sectorsWritten) +=
          sectorCount;
    launch.changes += access.use == Use::Write && isVisible;
  }

  /// The storage of the bytes at `address`. Throws if they are out of bounds.
  [[gnu::always_inline]] uint8_t *global(uint32_t thread, uint64_t address) {
    if (!allocation.holds(address, access.bytes))
      findAllocation(thread, address);
    isVisible = true;
    if (settings.counts)
      countGlobal(address);
    if (allocation.shadow)
      launch.races->access(access, team.number, thread, allocation.shadow,
                           address - allocation.start, false);
    return allocation.at(address);
  }

  /// Notes an access to team memory, which must be within bounds.
  [[gnu::always_inline]] void shared(uint32_t thread, uint64_t offset) {
    isVisible = true;
    launch.counts.sharedAtomics += access.use == Use::Update;
    if (launch.races)
      checkShared(thread, offset);
  }

  /// Throws "a load of 8 bytes by thread 3 WHAT".
  [[noreturn]] void fault(Code code, uint32_t thread, const std::string &what) const;

private:
  void findAllocation(uint32_t thread, uint64_t address);
  void countGlobal(uint64_t address);
  void checkShared(uint32_t thread, uint64_t offset);

  Launch &launch;
  Team &team;
  const Access access;
  Memory::Allocation &allocation;
  bool isVisible = false;
  unsigned sectorCount = 0;
  uint64_t sectors[128];
};

/// Tells when a warp spins: it makes the same atomic read again, and nothing was written between.
class Polls {
public:
  /// `digest` stands for the addresses and operands of all lanes.
  bool repeats(const Launch &launch, uint32_t site, uint64_t digest) {
    digest = (digest * 31 + site) * 0x9e3779b97f4a7c15 + launch.changes;
    if (std::ranges::find(recent, digest) != recent.end())
      return true;
    recent[next++ % recent.size()] = digest;
    return false;
  }

private:
  std::array<uint64_t, 4> recent{};
  unsigned next = 0;
};

} // namespace ompjit::mock
