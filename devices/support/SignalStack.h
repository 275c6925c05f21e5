#pragma once

namespace ompjit::devices {

[[gnu::tls_model("initial-exec")]] extern constinit thread_local bool hasSignalStack;

/// The slow part of `ensureSignalStack`.
void addSignalStack();

/// Gives this thread, if it has none, a stack on which a handler can run after an overflow.
inline void ensureSignalStack() {
  if (!hasSignalStack) [[unlikely]]
    addSignalStack();
}

} // namespace ompjit::devices
