#include "tests/property/Kernel.h"

#include "tests/property/Loops.h"
#include "tests/property/Regions.h"
#include "tests/property/Roles.h"
#include "tests/property/Statements.h"

namespace ompjit::nests {
namespace {

void combinedLoop(Draft &draft, Scope scope, const Nest &nest) {
  for (Variable &variable : scope.variables)
    if (variable.role == Role::Reduce && !draft.oneIn(4))
      variable.role = Role::Pending;
  scope.inParallel = true;
  std::string head = parallelHead(draft, scope);
  head += share(draft, scope, Construct::Parallel);
  draft.out.region(
      head,
      [&] {
        std::string distribute = distributeHead(draft, scope),
                    loop = "omp.wsloop" + schedule(draft, scope);
        loop += share(draft, scope, Construct::Loop);
        draft.out.region(
            distribute, [&] { wrap(draft, loop, scope, nest, draft.oneIn(4), true); }, "",
            " {omp.composite}");
      },
      "omp.terminator", " {omp.composite}");
}

void league(Draft &draft, Scope scope, const std::string &head,
            const std::optional<Nest> &counted) {
  draft.out.region(head + share(draft, scope, Construct::Teams), [&] {
    if (draft.oneIn(2))
      scope.variables.push_back({draft.out.allocate(1), 1, Role::Scratch});
    do {
      Nest nest = counted ? *counted : makeNest(draft, scope, true, draft.oneIn(3) ? maxIds : 7);
      if (nest.total > 7 ? !draft.oneIn(4) : draft.oneIn(8)) {
        combinedLoop(draft, scope, nest);
        continue;
      }
      Scope inner = scope;
      std::string distribute = distributeHead(draft, scope);
      distribute += share(draft, inner, Construct::Distribute);
      wrap(draft, distribute, inner, nest, draft.oneIn(8), false);
    } while (!counted && draft.oneIn(3) && draft.budget-- > 0);
  });
}

} // namespace

void target(Draft &draft, const Scope &host) {
  Scope scope = host;
  std::vector<std::pair<Value, Value>> maps, evaluated;
  auto map = [&](Value &address, const std::string &count) {
    Value entry = draft.out.declare(pointerType);
    draft.out.line(concat(entry.name(), " = omp.map.info var_ptr(", address.typed(),
                          ", !llvm.array<", count,
                          " x i64>) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr"));
    address = maps.emplace_back(entry, draft.out.alias(address)).second;
  };
  auto evaluate = [&](Value value) {
    return evaluated.emplace_back(value, draft.out.alias(value)).second;
  };
  map(scope.cells, "CELLS");
  for (Variable &variable : scope.variables)
    map(variable.address, std::to_string(variable.count));

  bool teams = !draft.oneIn(4);
  std::string teamsHead = "omp.teams";
  std::optional<Nest> counted;
  if (teams && draft.oneIn(2))
    teamsHead +=
        concat(" num_teams(to ", evaluate(clauseValue(draft, host, {1, 2, 5, 11})).typed(), ")");
  if (teams && draft.oneIn(2))
    teamsHead += concat(" thread_limit(",
                        evaluate(clauseValue(draft, host, {1, 3, 32, 50, 96})).typed(), ")");
  if (teams && !draft.oneIn(3)) {
    counted = makeNest(draft, host, false, draft.oneIn(3) ? maxIds : 7);
    for (Range &range : counted->ranges)
      range = {evaluate(range.lower), evaluate(range.upper), evaluate(range.step)};
  }

  auto write = [](const char *name, const std::vector<std::pair<Value, Value>> &pairs) {
    auto arrow = [](const auto &pair) { return pair.first.name() + " -> " + pair.second.name(); };
    auto type = [](const auto &pair) { return pair.first.type; };
    return pairs.empty()
               ? ""
               : concat(" ", name, "(", list(pairs, arrow), " : ", list(pairs, type), ")");
  };
  draft.out.region("omp.target" + write("host_eval", evaluated) + write("map_entries", maps), [&] {
    scope.id = draft.out.constant(0);
    scope.values = {scope.id};
    teams ? league(draft, scope, teamsHead, counted) : block(draft, scope);
  });
}

} // namespace ompjit::nests
