// The boundary of a call into compiled code, and how errors get back to it.
#pragma once

#include "devices/support/SignalStack.h"
#include "engine/LargeVariables.h"
#include "ompjit/Error.h"
#include "ompjit/FatalHandler.h"

#include <atomic>
#include <csetjmp>

namespace ompjit::engine {

/// One call from the embedder, shared by all the threads that work for it.
struct Call {
  std::atomic<bool> claimed = false;  ///< A thread has begun to write `error`.
  std::atomic<bool> recorded = false; ///< It has finished.
  bool isProgram = false; ///< It runs a main program, whose process may as well end with it.
  std::optional<Error> error;
  std::jmp_buf boundary;
};

/// The call that this thread works for; null in a thread that ompjit does not know.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Call *currentCall;

/// The call whose boundary this thread may jump to; null inside a parallel region or a kernel.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Call *serialCall;

/// While this lives, no error jumps out of this thread's frames.
class NoUnwind {
public:
  NoUnwind() = default;
  NoUnwind(const NoUnwind &) = delete;
  ~NoUnwind() { serialCall = outer; }

private:
  Call *outer = std::exchange(serialCall, nullptr);
};

/// Whether an error would jump to the boundary. Ask only after one, since this starts libomp.
bool canUnwind();

/// Runs `body()` as a call, and gives the first error that was raised in it.
template <typename Body>
Status runCall(Body &&body, bool isProgram = false) {
  Call call;
  call.isProgram = isProgram;
  Call *const outer = std::exchange(currentCall, &call);
  Call *const outerSerial = std::exchange(serialCall, &call);
  devices::ensureSignalStack();
  if (_setjmp(call.boundary) == 0)
    body();
  else
    releaseVariables(&call);
  currentCall = outer;
  serialCall = outerSerial;
  if (call.claimed.load()) [[unlikely]]
    return std::move(*call.error);
  return {};
}

/// Whether this thread's call has an error, so that its device operations should do nothing.
inline bool failed() { return currentCall && currentCall->claimed.load(std::memory_order_relaxed); }

/// Gives `error` to this thread's call. From serial host code it then jumps to the boundary and
/// runs no destructor, so the caller holds no lock and owns nothing but the moved-from `error`.
/// Inside a host parallel region or task it returns. With no call, the fatal handler runs.
void raise(Error &&error);

/// Called where host code has waited, and might next use what a failed construct did not deliver.
/// After a STOP, a fault, or any error of a main program, serial code jumps to the boundary. A
/// parallel region or task cannot: there the fatal handler runs, but a function that the embedder
/// called outlives a fault until it is in serial code again.
void endIfFailed();

/// Like `raise`, for code that cannot go on: where that would return, the fatal handler runs.
[[noreturn]] void stop(Error &&error);

/// What `exit` and Fortran's `STOP` come to in compiled code.
[[noreturn]] void stopWithStatus(int status);

/// Ends the process through the fatal handler.
[[noreturn]] void fatal(const Error &error);

/// Null restores the default.
void installFatalHandler(FatalHandler handler);

/// The replacement for one of libomp's entry points, through which a team's threads learn their
/// call, the boundary learns where it must not unwind, and a wait ends a call that has failed; null
/// for any other name.
void *findRegionEntry(std::string_view name);

} // namespace ompjit::engine
