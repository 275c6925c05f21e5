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
thread_local Crash *pendingCrash = nullptr;

[[noreturn]] void crash(const char *file, int line, const char *format, va_list &arguments) {
  Crash details{file, line, {}};
  std::vsnprintf(details.message, sizeof details.message, format, arguments);
  if (exits.canUnwind() && !pendingCrash) {
    // A failed statement still holds its unit. Closing all units frees it, and ends in `exit`.
    pendingCrash = &details;
    _FortranAExit(0);
  }
  pendingCrash = nullptr;
  ompjitFlushFortran();
  exits.crashed(file, line, details.message);
  __builtin_unreachable();
}

} // namespace

void ompjitSetFortranExits(const FortranExits *newExits) {
  exits = *newExits;
  Fortran::runtime::Terminator::RegisterCrashHandler(crash);
}

void ompjitFlushFortran() { Fortran::runtime::io::FlushOutputOnCrash({}); }

extern "C" void __wrap_exit(int status) {
  if (Crash *details = std::exchange(pendingCrash, nullptr))
    exits.crashed(details->file, details->line, details->message);
  exits.stopped(status);
}

extern "C" void __wrap_abort() {
  ompjitFlushFortran();
  exits.crashed(nullptr, 0, "the program aborted");
}

} // namespace ompjit::engine
