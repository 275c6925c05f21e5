// The target region and its league.
#pragma once

#include "tests/property/Draft.h"

namespace ompjit::nests {

void target(Draft &draft, const Scope &host);

} // namespace ompjit::nests
