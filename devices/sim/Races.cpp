#include "devices/sim/Races.h"

#include <utility>

namespace ompjit::devices::sim {
namespace {

constexpr uint64_t unknownCheck = (1 << Access::checkBits) - 1;

bool conflict(unsigned first, unsigned second) {
  auto [weaker, stronger] = std::minmax(first, second);
  return stronger == Access::Write || (stronger == Access::AtomicWrite && weaker == Access::Read);
}

} // namespace

Access RaceDetector::stamp(const ThreadClock &thread, const Check &check, Access::Kind kind,
                           bool isSilent) {
  if (!Ordering::canRecord(thread))
    return {};
  uint64_t index = std::min(check.index, unknownCheck);
  if (index >= instructions.size())
    instructions.resize(index + 1);
  if (index != unknownCheck)
    instructions[index] = {&check, thread.loop};
  return {.time = thread.time,
          .thread = thread.id,
          .check = index,
          .kind = kind,
          .floating = thread.floatingSince != 0,
          .silent = isSilent};
}

/// Any number of threads may read together, or update atomically. Two of them stand for all, if
/// they are as far apart as any: a barrier that orders a later write after both then orders it
/// after the rest.
void RaceDetector::keepAmongOthers(History::Page &page, uint64_t cell, Access access,
                                   bool firstIsPast, bool secondIsPast) const {
  Access first = page.get(cell, History::First), second = page.get(cell, History::Second);
  auto covers = [&](Access other) {
    return other.kind == access.kind || other.kind == Access::AtomicRead;
  };
  auto sameTeam = [&](Access other) {
    return ordering.teamOf(other.thread) == ordering.teamOf(access.thread);
  };
  bool replacesFirst = !first || (firstIsPast && covers(first));
  if (!replacesFirst && second && !(secondIsPast && covers(second))) {
    if (first.kind != second.kind)
      replacesFirst = covers(first) && second.kind != access.kind;
    else
      replacesFirst = firstIsPast || (sameTeam(first) && !sameTeam(second));
  }
  page.set(cell, replacesFirst ? History::First : History::Second, access);
}

const Race *RaceDetector::note(ThreadClock &thread, const Check &check, Access::Kind kind,
                               const void *address, uint64_t bytes, Owner owner, bool isSilent) {
  Access access = stamp(thread, check, kind, isSilent);
  const Race *found = nullptr;
  auto describe = [&](Access earlier, const char *at, bool wasRead) __attribute__((noinline)) {
    // A silent write is no harm to a read, but a write that changes the value is to a silent one.
    bool silent = kind >= Access::AtomicWrite ? isSilent : earlier.silent;
    if (found && (silent || !found->isSilent))
      return;
    auto [earlierCheck, earlierLoop] = instructions[earlier.check];
    race = {.earlier = {Access::Kind(earlier.kind), earlierCheck, earlierLoop,
                        ordering.teamOf(earlier.thread), ordering.threadOf(earlier.thread)},
            .later = {kind, &check, thread.loop, thread.team->number, ordering.threadOf(thread.id)},
            .address = at,
            .isSilent = silent,
            .isUnread = !wasRead && kind == Access::Write && earlier.kind == Access::Write};
    found = &race;
  };

  history.forEachCell(address, bytes, [&](History::Page &page, uint64_t cell, const char *at) {
    bool isPast[History::slots] = {};
    for (History::Slot slot : {History::Written, History::First, History::Second})
      if (Access earlier = page.get(cell, slot)) {
        isPast[slot] = ordering.precedes(earlier, thread, owner);
        if (!isPast[slot] && conflict(earlier.kind, kind))
          describe(earlier, at, page.get(cell, History::First) || page.get(cell, History::Second));
      }
    if (!access)
      return;
    if (kind != Access::Write)
      return keepAmongOthers(page, cell, access, isPast[History::First], isPast[History::Second]);
    page.set(cell, History::Written, access);
    for (History::Slot slot : {History::First, History::Second})
      if (isPast[slot])
        page.set(cell, slot, {});
  });
  return found;
}

bool RaceDetector::notePrivatised(const ThreadClock &thread, const Check &check,
                                  bool isSharedByTeams) {
  Assignments &known = privatised[&check];
  if (known.raced)
    return false;
  // The clock of a team that has ended serves a later one.
  auto [last, isFirst] = known.last.try_emplace(isSharedByTeams ? nullptr : thread.team);
  auto [other, time] = std::exchange(last->second, {thread.id, thread.time});
  if (isFirst || other == thread.id)
    return false;
  bool sameTeam = ordering.teamOf(other) == thread.team->number;
  return known.raced = sameTeam ? time >= thread.team->barrier : isSharedByTeams;
}

} // namespace ompjit::devices::sim
