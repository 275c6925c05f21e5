// The routines of abi/LargeVariables.h.
#pragma once

#include <cstdint>

namespace ompjit::engine {

void *allocateVariable(const void *mark, uint64_t bytes, uint64_t alignment);
void releaseVariables(const void *top);

} // namespace ompjit::engine
