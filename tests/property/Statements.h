// Values, variables and records: the code between the constructs.
#pragma once

#include "tests/property/Draft.h"

namespace ompjit::nests {

Value anyValue(Draft &draft, const Scope &scope);
Value expression(Draft &draft, const Scope &scope);
Value mix(Draft &draft, Value old, Value added);
/// `value`, perhaps in a way that hides it from the compiler.
Value obscured(Draft &draft, const Scope &scope, int64_t value);
Value clauseValue(Draft &draft, const Scope &scope, std::initializer_list<int64_t> choices);
Value condition(Draft &draft, const Scope &scope);
/// Not atomic, so it also shows a statement that runs twice.
void record(Draft &draft, const Scope &scope, Value value);
void recordVariable(Draft &draft, const Scope &scope, const Variable &variable);
/// With a value in each element.
Variable makeVariable(Draft &draft, const Scope &scope, int64_t count);
void declareVariable(Draft &draft, Scope &scope);
void update(Draft &draft, const Scope &scope, const Variable &variable);

} // namespace ompjit::nests
