#pragma once

#include "devices/support/Aliases.h"

#include <span>

namespace ompjit::engine {

/// From now on, a crash in compiled code prints its source line and a backtrace, and then ends the
/// process by its signal. A signal that the process already handles or ignores is left alone.
///
/// The crash may have overwritten the heap, so another program reads the stack and prints.
void reportCrashes();

/// Backtraces resolve these aliases while the result lives. It holds a read-only copy of them.
std::shared_ptr<void> announceAliases(std::span<const devices::AliasTable> tables);

} // namespace ompjit::engine
