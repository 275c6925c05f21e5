#include "tests/property/Relay.h"

#include "tests/property/Statements.h"

namespace ompjit::nests {
namespace {

using enum Operation;

/// More than the threads of the largest team.
constexpr int64_t length = 100;

} // namespace

void withRelay(Draft &draft, Scope &scope, const Writer::Body &region) {
  std::vector<Variable> halves{makeVariable(draft, scope, length),
                               makeVariable(draft, scope, length)};
  scope.relay = {halves[0].address, halves[1].address};
  region();
  for (const Variable &half : halves)
    recordVariable(draft, scope, half);
}

void passElement(Draft &draft, const Scope &scope, Value number) {
  if (scope.relay.empty())
    return;
  Writer &out = draft.out;
  auto pass = [&] {
    Value to = out.element(scope.relay[1], number), value = out.load(to);
    // A short loop must meet a short one before it too, so each element also reads its neighbour.
    for (Value from : {out.apply(Sub, out.constant(length - 1), number), out.apply(Xor, number, 1)})
      value = mix(draft, value, out.load(out.element(scope.relay[0], from)));
    out.store(value, to);
  };
  out.branch(out.isZero(out.apply(Div, number, length)), pass, [] {});
}

void passAlone(Draft &draft, const Scope &scope) {
  if (!scope.relay.empty())
    draft.out.repeat(draft.out.constant(length), [&](Value i) { passElement(draft, scope, i); });
}

void passTogether(Draft &draft, const Scope &scope) {
  if (scope.relay.empty())
    return;
  Writer &out = draft.out;
  Range all{out.constant(0), out.constant(length), out.constant(1)};
  auto iteration = [&](const std::vector<Value> &i) { passElement(draft, scope, i[0]); };
  out.region("omp.wsloop", [&] { out.loopNest({all}, /*inclusive=*/false, iteration); }, "");
}

} // namespace ompjit::nests
