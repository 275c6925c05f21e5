// Linked with Flang's runtime, whose calls of `exit` and `abort` the linker sends here.
#include "engine/fortranrt/Exits.h"

#include <cstdarg>
#include <cstdio>
#include <utility>

// The runtime's own headers are not installed.
namespace Fortran::runtime {
struct Terminator {
  static void RegisterCrashHandler(void (*)(const char *, int, const char *, va_list &));
  const char *file = nullptr;
  int line = 0;
};
namespace io {
void FlushOutputOnCrash(const Terminator &);
} // namespace io
} // namespace Fortran::runtime
extern "C" [[noreturn]] void _FortranAExit(int status);

namespace ompjit::engine {
namespace {

FortranExits exits;

struct Crash {
  const char *file;
  int line;
  char message[1024];
};
thread_local const Crash *pendingCrash = nullptr;

[[noreturn]] void fail(const Crash &details) {
  if (exits.canUnwind() && !pendingCrash) {
    // A failed statement still holds its unit. Closing all units frees it, and ends in `exit`.
    pendingCrash = &details;
    _FortranAExit(0);
  }
  pendingCrash = nullptr;
  ompjitFlushFortran();
  exits.crashed(details.file, details.line, details.message);
  __builtin_unreachable();
}

[[noreturn]] void crash(const char *file, int line, const char *format, va_list &arguments) {
  Crash details{file, line, {}};
  std::vsnprintf(details.message, sizeof details.message, format, arguments);
  fail(details);
}

} // namespace

void ompjitSetFortranExits(const FortranExits *newExits) {
  exits = *newExits;
  Fortran::runtime::Terminator::RegisterCrashHandler(crash);
}

void ompjitFlushFortran() { Fortran::runtime::io::FlushOutputOnCrash({}); }

extern "C" void __wrap_exit(int status) {
  if (const Crash *details = std::exchange(pendingCrash, nullptr))
    exits.crashed(details->file, details->line, details->message);
  exits.stopped(status);
}

extern "C" void __wrap_abort() { fail({nullptr, 0, "the program aborted"}); }

/// `Terminator::CrashArgs`, which input and output call, and which skips the crash handler.
extern "C" void __wrap__ZNK7Fortran7runtime10Terminator9CrashArgsEPKcRA1_13__va_list_tag(
    const Fortran::runtime::Terminator *place, const char *format, va_list &arguments) {
  crash(place->file, place->line, format, arguments);
}

} // namespace ompjit::engine
