// Entering a construct deals the variables new roles, and writes the clauses that those need.
#pragma once

#include "tests/property/Draft.h"

namespace ompjit::nests {

/// Deals the roles for the inside of a construct, and gives its data clauses.
std::string share(Draft &draft, Scope &scope, Construct construct, const Nest *nest = nullptr,
                  bool ordered = false);

} // namespace ompjit::nests
