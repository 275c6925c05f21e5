// The parts of libc and of the compiler's runtime that kernels call, apart from math and output.
#include "lowering/devicelib/Bytes.h"
#include "lowering/devicelib/Context.h"
#include "lowering/devicelib/Real.h"

namespace ompjit::device {
namespace {

template <typename T>
T realPowi(T base, int64_t exponent) {
  T power = raise(base, magnitudeOf(exponent));
  return exponent < 0 ? 1 / power : power;
}

int compareBytes(const uint8_t *a, const uint8_t *b, size_t count, bool untilNull) {
  for (size_t i = 0; i < count; ++i)
    if (a[i] != b[i] || (untilNull && !a[i]))
      return a[i] - b[i];
  return 0;
}

} // namespace

extern "C" {

void *GPU_ROUTINE(memcpy)(const Context &, void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
void *GPU_ROUTINE(memmove)(const Context &, void *to, const void *from, size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}
void *GPU_ROUTINE(memset)(const Context &, void *to, int value, size_t bytes) {
  return __builtin_memset(to, value, bytes);
}
int GPU_ROUTINE(memcmp)(const Context &, const uint8_t *a, const uint8_t *b, size_t bytes) {
  return compareBytes(a, b, bytes, false);
}
int GPU_ROUTINE(strcmp)(const Context &, const uint8_t *a, const uint8_t *b) {
  return compareBytes(a, b, SIZE_MAX, true);
}
int GPU_ROUTINE(strncmp)(const Context &, const uint8_t *a, const uint8_t *b, size_t limit) {
  return compareBytes(a, b, limit, true);
}
size_t GPU_ROUTINE(strlen)(const Context &, const char *text) { return lengthOf(text); }

int GPU_ROUTINE(abs)(const Context &, int value) { return int(magnitudeOf(value)); }
int64_t GPU_ROUTINE(labs)(const Context &, int64_t value) { return int64_t(magnitudeOf(value)); }
int64_t GPU_ROUTINE(llabs)(const Context &, int64_t value) { return int64_t(magnitudeOf(value)); }

#define POWER(name, Real, Integer)                                                                 \
  Real GPU_ROUTINE(name)(const Context &, Real base, Integer exponent) {                           \
    return realPowi(base, exponent);                                                               \
  }
POWER(__powisf2, float, int32_t)
POWER(__powidf2, double, int32_t)
POWER(_FortranAFPow4i, float, int32_t)
POWER(_FortranAFPow8i, double, int32_t)
POWER(_FortranAFPow4k, float, int64_t)
POWER(_FortranAFPow8k, double, int64_t)

} // extern "C"
} // namespace ompjit::device
