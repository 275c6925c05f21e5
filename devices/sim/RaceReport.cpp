#include "devices/sim/RaceReport.h"

#include "devices/support/Aliases.h"
#include "support/Try.h"

namespace ompjit::devices::sim {
namespace {

constexpr uint64_t largestScalar = 16;

const char *describe(Access::Kind kind) {
  constexpr const char *words[] = {"read", "atomic read", "atomic write", "write"};
  return words[kind];
}

bool isAtomic(const Race::Side &side) {
  return side.kind == Access::AtomicRead || side.kind == Access::AtomicWrite;
}

bool updates(const Race::Side &side) { return side.check && side.check->is(Check::Updates); }

std::string suggestRemedy(const Race &race, const RacedVariable &variable,
                          const std::string &name) {
  const Race::Side &earlier = race.earlier, &later = race.later;
  bool sameLoop = later.loop && later.loop == earlier.loop;
  bool otherLoop = later.loop != earlier.loop;
  bool bothWrite = earlier.kind == Access::Write && later.kind == Access::Write;
  auto separate = [&]() -> std::string {
    if (earlier.team != later.team)
      return "teams cannot wait for one another, so put the two in separate target regions";
    return "put a barrier between the two, or remove a 'nowait' that took one away";
  };

  if (isAtomic(earlier) || isAtomic(later))
    return otherLoop ? separate() : "make both accesses atomic, or keep them apart with a barrier";
  if (updates(earlier) && updates(later) && !variable.wasReset && !otherLoop)
    return variable.size && variable.size <= largestScalar
               ? concat("add a 'reduction' of ", name,
                        ", or make the update 'atomic' or 'critical'")
               : concat("make the update 'atomic' or 'critical', or add a 'reduction' of ", name);
  if (otherLoop && !(bothWrite && earlier.team != later.team))
    return separate();
  if (bothWrite || variable.wasReset)
    return concat("if each thread needs its own ", name,
                  ", make it 'private'; if they share it, use 'atomic' or let only one write");
  if (sameLoop)
    return "one iteration reads what another writes: give the results an array of their own, or "
           "do not share this loop out";
  return separate();
}

std::string describeThread(const Race::Side &side) {
  return concat("thread ", side.thread, " of team ", side.team);
}

} // namespace

Error describeRace(const Race &race, const RacedVariable &variable) {
  const Race::Side &earlier = race.earlier, &later = race.later;
  const Check &named = !later.check->variable && earlier.check ? *earlier.check : *later.check;
  std::string place = atPlace(locate(earlier.check));
  Error error = makeError(ErrorKind::Fault, "data race on ", nameVariable(named, variable.name),
                          ": nothing orders this ", describe(later.kind), " and ",
                          place.empty() ? "an earlier " : "the ", describe(earlier.kind), place);
  error.location = locate(later.check);

  bool sameThread = earlier.team == later.team && earlier.thread == later.thread;
  error.notes.push_back(
      sameThread ? "one thread happened to make both, in iterations that any two may be given"
                 : concat("that ", describe(earlier.kind), " was by ", describeThread(earlier)));
  if (variable.size > largestScalar)
    error.notes.push_back(
        concat("both are at offset ", variable.offset, " of ", variable.size, " bytes"));
  if (race.isSilent)
    error.notes.emplace_back("the write stores the value that is there, so it did no harm here");
  error.notes.push_back(
      suggestRemedy(race, variable, nameVariable(named, named.variable ? "" : variable.name)));
  return error;
}

Error describePrivatised(std::vector<const Check *> assignments, bool areAccumulated) {
  auto lineOf = [](const Check *check) { return resolveAliases(locate(check)).line; };
  std::ranges::sort(assignments, {},
                    [&](const Check *check) { return std::pair(lineOf(check), check->column); });
  const Check &first = *assignments.front();
  Error warning = makeError(ErrorKind::Fault, "'", first.variable,
                            "' is shared, but several threads assign it here");
  warning.location = locate(&first);
  std::set<std::string_view> named{first.variable};
  std::string list = first.variable, others;
  for (const Check *check : assignments)
    if (named.insert(check->variable).second) {
      list += concat(", ", check->variable);
      others +=
          concat(others.empty() ? "so is '" : ", '", check->variable, "' in line ", lineOf(check));
    }
  if (!others.empty())
    warning.notes.push_back(others);
  warning.notes.emplace_back(
      "ompjit gives each thread its own copy, but with other compilers this is a data race");
  warning.notes.push_back(
      areAccumulated
          ? concat("an iteration reads what an earlier one left, and the result is lost: add a "
                   "'reduction' of ",
                   list)
          : concat("add 'private(", list, ")'"));
  return warning;
}

} // namespace ompjit::devices::sim
