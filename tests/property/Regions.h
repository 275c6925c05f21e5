// The code of one thread, and of all threads of a parallel region.
#pragma once

#include "tests/property/Draft.h"

namespace ompjit::nests {

void block(Draft &draft, Scope scope);
std::string parallelHead(Draft &draft, const Scope &scope);

} // namespace ompjit::nests
