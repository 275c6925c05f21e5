#include "tests/property/Statements.h"

namespace ompjit::nests {
namespace {

using enum Operation;

Value anyElement(Draft &draft, const Scope &scope, const Variable &variable) {
  if (variable.count == 1)
    return variable.address;
  return draft.out.element(variable.address,
                           draft.out.apply(Rem, anyValue(draft, scope), variable.count));
}

} // namespace

Value anyValue(Draft &draft, const Scope &scope) {
  return scope.values[draft.below(int64_t(scope.values.size()))];
}

Value expression(Draft &draft, const Scope &scope) {
  Value value = draft.out.apply(Add, anyValue(draft, scope), draft.below(100));
  for (const Variable &variable : scope.variables)
    if ((variable.role == Role::Own || variable.role == Role::Read) && draft.oneIn(2))
      value = mix(draft, value, draft.out.load(anyElement(draft, scope, variable)));
  return value;
}

Value mix(Draft &draft, Value old, Value added) {
  return draft.out.apply(Add, draft.out.apply(Mul, old, 31), added);
}

Value obscured(Draft &draft, const Scope &scope, int64_t value) {
  if (draft.oneIn(2))
    return draft.out.constant(value);
  Value one = draft.out.load(draft.out.element(scope.cells, draft.out.constant(1)));
  return draft.out.apply(Add, one, value - 1);
}

Value clauseValue(Draft &draft, const Scope &scope, std::initializer_list<int64_t> choices) {
  return draft.out.convert(obscured(draft, scope, draft.pick(choices)), "i32");
}

Value condition(Draft &draft, const Scope &scope) {
  Value value = anyValue(draft, scope);
  return draft.out.isZero(draft.out.apply(Rem, value, 2 + draft.below(2)));
}

void record(Draft &draft, const Scope &scope, Value value) {
  draft.out.line(concat("// record ", draft.records.size()));
  Value cell = draft.out.element(scope.cells, draft.out.apply(Add, scope.id, draft.records.back()));
  draft.records.push_back(draft.records.back() + scope.ids);
  draft.out.store(mix(draft, draft.out.load(cell), draft.out.apply(Add, value, 1)), cell);
}

void recordVariable(Draft &draft, const Scope &scope, const Variable &variable) {
  if (variable.count == 1)
    return record(draft, scope, draft.out.load(variable.address));
  draft.out.repeat(draft.out.constant(variable.count), [&](Value i) {
    record(draft, scope, draft.out.load(draft.out.element(variable.address, i)));
  });
}

Variable makeVariable(Draft &draft, const Scope &scope, int64_t count) {
  Value first = expression(draft, scope), address = draft.out.allocate(count);
  if (count == 1)
    draft.out.store(first, address);
  else
    draft.out.repeat(draft.out.constant(count), [&](Value i) {
      draft.out.store(mix(draft, first, i), draft.out.element(address, i));
    });
  return {address, count};
}

void declareVariable(Draft &draft, Scope &scope) {
  int64_t count = draft.oneIn(3) ? (scope.ids < fewIds ? largeArray : 5) : 1;
  scope.variables.push_back(makeVariable(draft, scope, count));
}

void update(Draft &draft, const Scope &scope, const Variable &variable) {
  if (variable.role == Role::Read)
    return;
  Value operand = expression(draft, scope), address = anyElement(draft, scope, variable);
  auto combine = [&] {
    draft.out.store(draft.out.apply(variable.operation, draft.out.load(address), operand), address);
  };
  if (variable.role == Role::Own)
    draft.out.store(mix(draft, draft.out.load(address), operand), address);
  else if (variable.role == Role::Reduce)
    combine();
  else if (variable.role == Role::Atomic)
    draft.out.atomicUpdate(variable.operation, address, operand);
  else if (variable.role == Role::Critical && !scope.inSimd)
    draft.out.region("omp.critical(@lock)", combine);
}

} // namespace ompjit::nests
