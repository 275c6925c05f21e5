// Plain function pointers to C++ closures.
#pragma once

#include "ompjit/Error.h"

#include <memory>

namespace ompjit::engine {

/// The closure of the callback that this thread has just entered.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local void *enteredClosure;

/// Code that sets `enteredClosure` to `closure` and jumps to `invoker`, leaving the arguments as
/// they are. The result points at that code, and owns the closure.
Result<std::shared_ptr<void>> makeCallback(void *invoker, std::shared_ptr<void> closure);

} // namespace ompjit::engine
