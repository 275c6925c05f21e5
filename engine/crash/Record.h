// What a process that has crashed tells `ompjit-backtrace`.
#pragma once

#include <csignal>
#include <cstdint>
#include <sys/ucontext.h>

namespace ompjit::engine {

/// The program gets two arguments in decimal: an open descriptor of its parent's memory, and the
/// address of this record there.
struct CrashRecord {
  siginfo_t signal;
  mcontext_t context;
  uint64_t firstObject; ///< The head of the list that gdb reads: see link/Debuggers.h.
  bool isMainThread;
  uint64_t firstAliases; ///< The address of an `AliasRecord`, or 0.
};

/// It is followed by one program's `devices::AliasTable`s, as cache/Serial.h encodes them.
struct AliasRecord {
  AliasRecord *next;
  uint64_t bytes;
};

} // namespace ompjit::engine
