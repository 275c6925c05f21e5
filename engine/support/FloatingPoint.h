// A thread's floating-point flags and halting modes, which belong to the program or the embedder.
#pragma once

#include <xmmintrin.h>

namespace ompjit::engine {

/// Whether this thread halts on any floating-point exception.
inline bool haltsOnExceptions() { return (_mm_getcsr() & _MM_MASK_MASK) != _MM_MASK_MASK; }

/// While this lives, the thread halts on no exception. Flags that are raised stay raised.
class NoHalting {
public:
  explicit NoHalting(bool applies) : unmasked(applies ? ~_mm_getcsr() & _MM_MASK_MASK : 0) {
    if (unmasked) [[unlikely]]
      _mm_setcsr(_mm_getcsr() | unmasked);
  }
  NoHalting(const NoHalting &) = delete;
  ~NoHalting() {
    if (unmasked) [[unlikely]]
      _mm_setcsr(_mm_getcsr() & ~unmasked);
  }

private:
  unsigned unmasked;
};

/// While this lives, the thread halts on no exception, and afterwards its flags are as before.
class HiddenExceptions {
public:
  HiddenExceptions() { hide(); }
  HiddenExceptions(const HiddenExceptions &) = delete;
  ~HiddenExceptions() { restore(); }

  /// Runs `action` as if this did not exist: it may halt, and its flags stay.
  template <typename Action>
  auto except(Action action) {
    restore();
    auto result = action();
    hide();
    return result;
  }

private:
  void hide() {
    saved = _mm_getcsr();
    if (~saved & _MM_MASK_MASK) [[unlikely]]
      _mm_setcsr(saved | _MM_MASK_MASK);
  }
  void restore() const {
    if (_mm_getcsr() != saved)
      _mm_setcsr(saved);
  }

  unsigned saved = 0;
};

} // namespace ompjit::engine
