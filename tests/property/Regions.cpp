#include "tests/property/Regions.h"

#include "tests/property/Loops.h"
#include "tests/property/Relay.h"
#include "tests/property/Roles.h"
#include "tests/property/Statements.h"

#include <algorithm>
#include <utility>

namespace ompjit::nests {
namespace {

/// A loop, a branch or a call around `body`.
void control(Draft &draft, const Scope &scope, Code body) {
  auto run = [&] { body(draft, scope); };
  int64_t kind = draft.below(3);
  if (kind == 0)
    return sequentialLoop(draft, scope, body);
  if (kind == 1)
    return draft.out.branch(condition(draft, scope), run, [&] { draft.oneIn(2) ? run() : void(); });
  std::vector<Value> arguments = scope.values;
  arguments.push_back(scope.cells);
  arguments.insert(arguments.end(), scope.relay.begin(), scope.relay.end());
  for (const Variable &variable : scope.variables)
    arguments.push_back(variable.address);
  draft.out.call(arguments, run);
}

/// Has some thread read all of the team's variables, which shows whether they were complete.
void inspect(Draft &draft, const Scope &scope) {
  draft.out.region("omp.single", [&] {
    for (const Variable &variable : scope.variables)
      if (variable.role == Role::Own)
        recordVariable(draft, scope, variable);
  });
}

void sections(Draft &draft, const Scope &scope) {
  std::vector<Scope> parts(1 + draft.below(3), scope);
  for (Scope &part : parts)
    part.variables.clear();
  for (const Variable &variable : scope.variables) {
    Scope &owner = parts[draft.below(int64_t(parts.size()))];
    for (Scope &part : parts)
      if (variable.role != Role::Own || &part == &owner)
        part.variables.push_back(variable);
  }
  for (const Scope &part : parts)
    draft.out.region("omp.section", [&] {
      if (&part == &parts.back())
        passAlone(draft, part);
      block(draft, part);
    });
}

/// Constructs with a barrier after each, so that each may deal the team's variables anew.
void phases(Draft &draft, Scope scope) {
  for (int64_t left = draft.budget > 0 ? 2 + draft.below(2) : 1 + draft.below(2); left > 0;
       --left) {
    int64_t kind = draft.below(10);
    if (kind < 2 && draft.budget-- > 0) {
      control(draft, scope, phases);
      continue;
    }
    bool nowait = draft.oneIn(4) || kind == 2;
    std::string clause = nowait ? " nowait" : "";
    auto alone = [&] {
      passAlone(draft, scope);
      block(draft, scope);
    };
    if (kind == 2)
      draft.out.region(draft.pick({"omp.masked", "omp.master"}), alone);
    else if (kind == 3)
      draft.out.region("omp.single" + clause, alone);
    else if (kind == 4)
      draft.out.region("omp.sections" + clause, [&] { sections(draft, scope); });
    else
      worksharingLoop(draft, scope, clause);
    if (nowait)
      draft.out.line("omp.barrier");
    std::ranges::reverse(scope.relay);
    if (draft.oneIn(2)) {
      passTogether(draft, scope);
      std::ranges::reverse(scope.relay);
    }
    if (left > 1 && draft.oneIn(3))
      inspect(draft, scope);
  }
}

void parallel(Draft &draft, Scope scope) {
  bool isOutermost = !std::exchange(scope.inParallel, true);
  auto region = [&] {
    std::string head = parallelHead(draft, scope);
    Scope inner = scope;
    draft.out.region(head + share(draft, inner, Construct::Parallel),
                     [&] { phases(draft, inner); });
  };
  if (isOutermost && scope.ids < fewIds && !draft.oneIn(5))
    withRelay(draft, scope, region);
  else
    region();
}

} // namespace

void block(Draft &draft, Scope scope) {
  scope.relay.clear();
  for (Variable &variable : scope.variables)
    if (variable.role == Role::Scratch) {
      draft.out.store(anyValue(draft, scope), variable.address);
      variable.role = Role::Own;
    }
  size_t outer = scope.variables.size();
  // Threads can only disturb one another through variables from outside their region.
  for (int64_t i = scope.inParallel ? draft.oneIn(3) : 2 + draft.below(2); i > 0; --i)
    if (scope.variables.size() < 7 && draft.budget > 0)
      declareVariable(draft, scope);

  auto updateSome = [&] {
    for (const Variable &variable : scope.variables)
      if (!draft.oneIn(3))
        update(draft, scope, variable);
  };
  updateSome();
  for (int64_t left = scope.inParallel ? draft.oneIn(3) : 1 + draft.below(3);
       left > 0 && draft.budget-- > 0; --left) {
    scope.values.push_back(expression(draft, scope));
    int64_t kind = draft.below(scope.inParallel ? 5 : 12);
    if (kind < 3 || scope.inSimd)
      control(draft, scope, block);
    else if (kind == 3)
      simdLoop(draft, scope, makeNest(draft, scope, true), "");
    else
      parallel(draft, scope);
    updateSome();
  }
  record(draft, scope, expression(draft, scope));
  for (size_t i = outer; i < scope.variables.size(); ++i)
    recordVariable(draft, scope, scope.variables[i]);
}

std::string parallelHead(Draft &draft, const Scope &scope) {
  std::string head = "omp.parallel";
  if (draft.oneIn(8))
    head += concat(" if(", condition(draft, scope).name(), ")");
  if (draft.oneIn(3))
    head += concat(" num_threads(", clauseValue(draft, scope, {1, 2, 3, 5, 32, 45}).typed(), ")");
  return head;
}

} // namespace ompjit::nests
