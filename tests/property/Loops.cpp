#include "tests/property/Loops.h"

#include "tests/property/Regions.h"
#include "tests/property/Relay.h"
#include "tests/property/Roles.h"
#include "tests/property/Statements.h"

namespace ompjit::nests {
namespace {

using enum Operation;

void enterIteration(Draft &draft, Scope &scope, Value number, int64_t trips) {
  scope.id = draft.out.apply(Add, draft.out.apply(Mul, scope.id, trips), number);
  scope.ids *= trips;
  scope.values.push_back(scope.id);
}

void iterate(Draft &draft, Scope scope, const Nest &nest) {
  draft.out.loopNest(nest.ranges, nest.inclusive, [&](const std::vector<Value> &counters) {
    Value number = draft.out.constant(0);
    for (size_t d = 0; d < counters.size(); ++d) {
      scope.values.push_back(draft.out.convert(counters[d], "i64"));
      Value offset = draft.out.apply(Sub, scope.values.back(), nest.shapes[d].lower);
      Value scaled = draft.out.apply(Mul, number, nest.shapes[d].trips);
      number = draft.out.apply(Add, scaled, draft.out.apply(Div, offset, nest.shapes[d].step));
    }
    enterIteration(draft, scope, number, nest.total);
    passElement(draft, scope, number);

    std::vector<Variable> ordered;
    for (Variable &variable : scope.variables)
      if (variable.role == Role::Spread)
        variable = {draft.out.element(variable.address, number)};
      else if (variable.role == Role::Ordered)
        ordered.push_back({variable.address});
    std::erase_if(scope.variables, [](const Variable &v) { return v.role == Role::Ordered; });
    block(draft, scope);
    if (!ordered.empty())
      draft.out.region("omp.ordered.region", [&] {
        for (const Variable &variable : ordered)
          draft.out.store(mix(draft, draft.out.load(variable.address), scope.id), variable.address);
      });
  });
}

} // namespace

Nest makeNest(Draft &draft, const Scope &scope, bool mayVary, int64_t most) {
  Nest nest{.inclusive = draft.oneIn(2)};
  const char *type = draft.oneIn(2) ? "i32" : "i64";
  for (int64_t d = draft.pick({1, 1, 1, 2, 2, 3}); d > 0; --d) {
    int64_t trips = std::min(draft.pick<int64_t>({1, 3, 5, 7, 33, 64, 150, 301}),
                             std::min(most, maxIds / scope.ids) / nest.total);
    int64_t step = draft.pick({1, 1, 1, 2, 7, -1, -3}), direction = step > 0 ? 1 : -1;
    int64_t far = type[1] == '3' ? INT32_MAX - 3000 : int64_t(1) << 40;
    int64_t lower = draft.pick<int64_t>({0, 1, -5, 17, far, -far});
    // Anywhere from the last iteration to just short of the next.
    int64_t slack = direction * (draft.below(std::abs(step)) + !nest.inclusive) - step;

    Value count = obscured(draft, scope, draft.oneIn(25) ? 0 : trips);
    if (mayVary && draft.oneIn(4))
      count = draft.out.apply(Rem, anyValue(draft, scope), trips + 1);
    Value upper = draft.out.apply(Add, draft.out.apply(Mul, count, step), lower + slack);
    nest.ranges.push_back({draft.out.convert(obscured(draft, scope, lower), type),
                           draft.out.convert(upper, type),
                           draft.out.convert(obscured(draft, scope, step), type)});
    nest.shapes.push_back({lower, step, trips});
    nest.total *= trips;
  }
  return nest;
}

void wrap(Draft &draft, const std::string &head, Scope scope, const Nest &nest, bool simd,
          bool composite) {
  const char *tail = simd || composite ? " {omp.composite}" : "";
  draft.out.region(
      head, [&] { simd ? simdLoop(draft, scope, nest, tail) : iterate(draft, scope, nest); }, "",
      tail);
}

void simdLoop(Draft &draft, Scope scope, const Nest &nest, const char *tail) {
  scope.inSimd = true;
  draft.out.region(
      "omp.simd" + share(draft, scope, Construct::Simd, &nest),
      [&] { iterate(draft, scope, nest); }, "", tail);
}

std::string schedule(Draft &draft, const Scope &scope) {
  std::string kind = draft.pick({"", "static", "static", "dynamic", "guided", "auto", "runtime"});
  if (!kind.empty() && kind != "auto" && kind != "runtime" && draft.oneIn(2))
    kind += " = " + clauseValue(draft, scope, {1, 2, 5, 40}).typed();
  return kind.empty() ? "" : " schedule(" + kind + ")";
}

std::string distributeHead(Draft &draft, const Scope &scope) {
  if (!draft.oneIn(3))
    return "omp.distribute";
  return "omp.distribute dist_schedule_static" +
         (draft.oneIn(3) ? ""
                         : concat(" dist_schedule_chunk_size(",
                                  clauseValue(draft, scope, {1, 3, 50}).typed(), ")"));
}

void sequentialLoop(Draft &draft, Scope scope, Code body) {
  int64_t trips = std::min<int64_t>(2 + draft.below(2), maxIds / scope.ids);
  Value count = draft.oneIn(2) ? obscured(draft, scope, trips)
                               : draft.out.apply(Rem, anyValue(draft, scope), trips + 1);
  draft.out.repeat(count, [&](Value i) {
    enterIteration(draft, scope, i, trips);
    body(draft, scope);
  });
}

void worksharingLoop(Draft &draft, Scope scope, const std::string &clause) {
  Nest nest = makeNest(draft, scope, true, draft.oneIn(5) ? maxIds : largeArray);
  bool ordered = draft.oneIn(6), simd = !ordered && draft.oneIn(5);
  std::string head =
      concat("omp.wsloop", clause, ordered ? " ordered(0)" : "", schedule(draft, scope));
  head += share(draft, scope, Construct::Loop, &nest, ordered);
  wrap(draft, head, scope, nest, simd, false);
}

} // namespace ompjit::nests
