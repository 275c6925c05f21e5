// A relay makes every barrier of a parallel region matter. It is two arrays: each construct writes
// one from the far end of the other, so it reads what other threads wrote in the construct before,
// and overwrites what they read there.
#pragma once

#include "tests/property/Draft.h"

namespace ompjit::nests {

/// Fills a new relay, writes `region`, and records what that leaves in it.
void withRelay(Draft &draft, Scope &scope, const Writer::Body &region);

// These do nothing in a scope that has no relay.
/// One iteration's part of a pass. Each must have another `number`.
void passElement(Draft &draft, const Scope &scope, Value number);
/// A whole pass, on one thread.
void passAlone(Draft &draft, const Scope &scope);
/// A whole pass, as a worksharing loop.
void passTogether(Draft &draft, const Scope &scope);

} // namespace ompjit::nests
