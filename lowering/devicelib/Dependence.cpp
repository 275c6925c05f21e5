// The test that a CPU's kernel makes before a loop whose proof depends on its strides or addresses.
#include "lowering/devicelib/Dependence.h"
#include "lowering/devicelib/Context.h"

namespace ompjit::device {
extern "C" {

/// `words` holds `count` meetings, each without the terms that it does not use.
[[gnu::noinline]] bool ROUTINE(ompjit_never_meet)(const int64_t *words, int64_t count) {
  for (; count > 0; --count) {
    const auto &accesses = *reinterpret_cast<const Meeting *>(words);
    if (!neverMeet(accesses))
      return false;
    words = reinterpret_cast<const int64_t *>(accesses.terms + accesses.termCount);
  }
  return true;
}

} // extern "C"
} // namespace ompjit::device
