// Loop nests and their wrappers.
#pragma once

#include "tests/property/Draft.h"

namespace ompjit::nests {

/// A short one leaves room for the loops within it.
Nest makeNest(Draft &draft, const Scope &scope, bool mayVary, int64_t most = maxIds);
/// The loop within a wrapper, which is composite if it has `simd` within it.
void wrap(Draft &draft, const std::string &head, Scope scope, const Nest &nest, bool simd,
          bool composite);
void simdLoop(Draft &draft, Scope scope, const Nest &nest, const char *tail);
std::string schedule(Draft &draft, const Scope &scope);
std::string distributeHead(Draft &draft, const Scope &scope);
void sequentialLoop(Draft &draft, Scope scope, Code body);
void worksharingLoop(Draft &draft, Scope scope, const std::string &clause);

} // namespace ompjit::nests
