// The records of one `printf` or Fortran statement, and how each kind is printed.
#pragma once

#include "abi/LogRecord.h"
#include "engine/log/Replay.h"

namespace ompjit::engine {

struct LoggedItem {
  abi::LogRecord::Kind kind;
  uint32_t detail;
  std::string_view bytes;
};

/// Without its `End`. Never empty.
using LoggedChain = std::span<const LoggedItem>;

/// The text of a `Printf` or `Plain` chain.
Result<std::string> formatPrintf(LoggedChain chain);

/// Runs a `List`, `Formatted` or `Flush` chain as a statement of the Fortran runtime.
Status runStatement(LoggedChain chain, const RuntimeLookup &findInRuntime);

} // namespace ompjit::engine
