// Writes the directives and loops around a draft's body.
#pragma once

#include "tests/generator/Draft.h"

namespace ompjit::generator {

/// The whole construct, with a clause for each variable that needs one.
std::string writeRegion(Draft &draft);

} // namespace ompjit::generator
