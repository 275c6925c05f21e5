// The ways in which a kernel gives up: a fault, `exit`, `abort`, and Fortran's STOP.
#include "lowering/devicelib/Bytes.h"
#include "lowering/devicelib/Context.h"

namespace ompjit::device {
namespace {

using abi::Ending;

constexpr size_t untilNull = SIZE_MAX;

/// Gives false if another thread has been first.
[[gnu::noinline]] bool record(abi::DeviceState &state, Ending::Kind kind, int status, bool quiet,
                              const char *text, size_t length) {
  __ompjit_uses_log();
  if (__atomic_exchange_n(&state.stopped, 1, __ATOMIC_ACQ_REL))
    return false;
  Ending &ending = state.ending;
  ending.status = status;
  ending.quiet = quiet;
  if (length == untilNull)
    length = lengthOf(text);
  ending.length = length < sizeof ending.text ? length : sizeof ending.text;
  __builtin_memcpy(ending.text, text, ending.length);
  ending.kind = kind;
  return true;
}

/// A fault that knows its place has the line as its status, and the file after a null in its text.
[[gnu::noinline]] void recordFaultAt(abi::DeviceState &state, const char *message, const char *file,
                                     int line) {
  if (!record(state, Ending::Fault, 0, false, message, untilNull))
    return;
  Ending &ending = state.ending;
  size_t length = file ? lengthOf(file) : untilNull;
  if (length >= sizeof ending.text - ending.length)
    return;
  ending.text[ending.length] = 0;
  __builtin_memcpy(ending.text + ending.length + 1, file, length);
  ending.length += 1 + length;
  ending.status = line;
}

// These are cold, but a call would force every kernel that might fault to keep its context in
// memory.
[[noreturn, gnu::always_inline]] void end(const Context &context, Ending::Kind kind, int status,
                                          bool quiet = false, const char *text = nullptr,
                                          size_t length = 0) {
  record(*context.state, kind, status, quiet, text, length);
  stop(context);
}

} // namespace

[[gnu::always_inline]] void stop(const Context &context) {
  __atomic_store_n(&context.state->stopped, 1, __ATOMIC_RELEASE);
  __ompjit_exit_thread(context.place);
}

[[gnu::always_inline]] void fault(const Context &context, const char *message) {
  end(context, Ending::Fault, 0, false, message, untilNull);
}

extern "C" {

void GPU_ROUTINE(exit)(const Context &context, int status) { end(context, Ending::Exit, status); }

void GPU_ROUTINE(abort)(const Context &context) { fault(context, "the kernel called 'abort'"); }

void GPU_ROUTINE(_FortranAExit)(const Context &context, int status) {
  end(context, Ending::Exit, status);
}

void GPU_ROUTINE(_FortranAAbort)(const Context &context) {
  fault(context, "the kernel called 'abort'");
}

void GPU_ROUTINE(_FortranAStopStatement)(const Context &context, int code, bool isError,
                                         bool quiet) {
  end(context, isError ? Ending::ErrorStop : Ending::Stop, code, quiet);
}

void GPU_ROUTINE(_FortranAStopStatementText)(const Context &context, const char *text,
                                             size_t length, bool isError, bool quiet) {
  end(context, isError ? Ending::ErrorStop : Ending::Stop, isError, quiet, text, length);
}

void GPU_ROUTINE(_FortranAReportFatalUserError)(const Context &context, const char *message,
                                                const char *file, int line) {
  recordFaultAt(*context.state, message, file, line);
  stop(context);
}

} // extern "C"
} // namespace ompjit::device
