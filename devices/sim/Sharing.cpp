#include "devices/sim/Sharing.h"

#include "devices/sim/Faults.h"
#include "devices/sim/RaceReport.h"
#include "devices/sim/StaleCopies.h"
#include "support/Try.h"

namespace ompjit::devices::sim {
namespace {

RacedVariable findVariable(Grid &grid, const Race &race, const Block *block) {
  if (!block)
    return {};
  uint64_t offset = block->offsetOf(race.address);
  // On the heap, a variable may lie anywhere in its block.
  if (block != grid.thread->team->memory.get())
    return {block->name, offset, block->inArena ? 0 : block->size};
  const abi::sim::TeamVariable *variable = findTeamVariable(*race.later.check, offset);
  return variable ? RacedVariable{variable->name, offset - variable->offset, variable->size}
                  : RacedVariable{};
}

Error describe(Grid &grid, const Race &race, const Block *block) {
  RacedVariable variable = findVariable(grid, race, block);
  variable.wasReset = grid.resetVariables.contains(variable.name);
  return describeRace(race, variable);
}

[[gnu::noinline]] void reportRace(Grid &grid, const Race &race, const Block *block) {
  const Check *later = race.later.check, *earlier = race.earlier.check;
  // After a STOP, barriers wait for fewer threads.
  if (grid.stopped)
    return;
  // Programs do store results that nothing tests, of which any one may remain.
  bool isResult = race.isUnread && block && block->isMapped;
  if (!race.isSilent && !isResult && grid.watchers.races == Severity::Error)
    grid.fail(later, [&] { return describe(grid, race, block); });

  auto [warning, isNew] = grid.raceWarnings.try_emplace({earlier ? earlier : later, later});
  if (!isNew)
    return;
  warning->second = describe(grid, race, block);
  if (race.earlier.kind == Access::Write && race.later.kind == Access::Write &&
      !later->is(Check::Updates))
    grid.resetVariables.insert(findVariable(grid, race, block).name);
}

bool mayRace(const Grid &grid, const Check &check) {
  return grid.findsRaces && !check.is(Check::Allocator);
}

void findRace(Grid &grid, const Check &check, Access::Kind kind, const Block *block,
              const void *address, uint64_t bytes, bool isSilent = false) {
  Thread &thread = *grid.thread;
  // Private variables that are too large for the stack are on the heap.
  Owner owner = block && block->inArena              ? Owner::Thread
                : block == thread.team->memory.get() ? Owner::Team
                                                     : Owner::Nobody;
  if (const Race *race =
          grid.races.note(thread.clock(), check, kind, address, bytes, owner, isSilent))
    reportRace(grid, *race, block);
}

/// What an atomic synchronises through. That is its address, but for the counter on which a region
/// with only some of its team's threads meets: a slow thread may see there that a fast one has come
/// to the next barrier, which it must not rely on. So odd and even meetings are kept apart.
const void *channelOf(Grid &grid, const Check &check, const Block *block, const void *address,
                      bool arrives) {
  if (block != grid.thread->team->memory.get() || !check.is(Check::Acquires))
    return address;
  const abi::sim::TeamVariable *variable = findTeamVariable(check, block->offsetOf(address));
  if (!variable || std::string_view(variable->name) != abi::sim::teamStateName)
    return address;
  return static_cast<const char *>(address) + (grid.thread->clock().isOddArrival ^= arrives);
}

void findStaleRead(Grid &grid, const Check &check, const Block *block, const void *address,
                   uint64_t bytes) {
  if (!block)
    return;
  for (Copy *copy : block->copies)
    if (copy->mayBeStale.load(std::memory_order_relaxed))
      if (Range original = copy->originalOf(address, bytes); !original.empty())
        if (Status status = grid.watchers.staleCopies->noteKernelRead(check, *copy, original);
            !status)
          grid.fail(&check, [&] { return std::move(status.error()); });
}

void markAhead(Grid &grid, const Check &check, const Block *block, const void *address,
               uint64_t bytes) {
  if (!block)
    return;
  for (Copy *copy : block->copies)
    if (Range original = copy->originalOf(address, bytes); !original.empty())
      grid.watchers.staleCopies->noteKernelWrite(
          check.line || !grid.thread->lastLine ? check : *grid.thread->lastLine, *copy, original,
          grid.shape.launch);
}

} // namespace

void noteRead(Grid &grid, const Check &check, Block *block, const void *address, uint64_t bytes) {
  findStaleRead(grid, check, block, address, bytes);
  if (!mayRace(grid, check))
    return;
  bool isAtomic = check.is(Check::Atomic);
  if (isAtomic)
    grid.races.ordering.readAtomically(grid.thread->clock(), check,
                                       channelOf(grid, check, block, address, /*arrives=*/false));
  findRace(grid, check, isAtomic ? Access::AtomicRead : Access::Read, block, address, bytes);
}

void noteWrite(Grid &grid, const Check &check, Block *block, const void *address, uint64_t bytes,
               bool isSilent) {
  markAhead(grid, check, block, address, bytes);
  if (!mayRace(grid, check))
    return;
  bool isAtomic = check.is(Check::Atomic);
  findRace(grid, check, isAtomic ? Access::AtomicWrite : Access::Write, block, address, bytes,
           isSilent);
  if (isAtomic)
    grid.races.ordering.writeAtomically(grid.thread->clock(), check, address, /*isUpdate=*/false);
}

void noteUpdate(Grid &grid, const Check &check, Block *block, const void *address, uint64_t bytes) {
  findStaleRead(grid, check, block, address, bytes);
  markAhead(grid, check, block, address, bytes);
  if (!mayRace(grid, check))
    return;
  ThreadClock &clock = grid.thread->clock();
  const void *channel = channelOf(grid, check, block, address, /*arrives=*/true);
  grid.races.ordering.readAtomically(clock, check, channel);
  findRace(grid, check, Access::AtomicWrite, block, address, bytes);
  grid.races.ordering.writeAtomically(clock, check, channel, /*isUpdate=*/true);
}

void notePrivatised(Grid &grid, const Check &check, uint64_t flags) {
  if (grid.findsRaces &&
      grid.races.notePrivatised(grid.thread->clock(), check, flags & abi::sim::SharedByTeams))
    grid.racedScalars[{grid.thread->clock().loop, flags & abi::sim::Accumulated}].push_back(&check);
}

} // namespace ompjit::devices::sim
