// The intrinsic functions of `real(16)` that Flang's runtime was built without.

#include <algorithm>
#include <cstdint>
#include <limits>

using Quad = __float128;

namespace {

constexpr int digits = 113;
constexpr int leastExponent = -16381; ///< Of the least normal number, in Fortran's model.

int exponentOf(Quad x) {
  int exponent = 0;
  __builtin_frexpf128(x, &exponent);
  return exponent;
}

Quad notANumber() { return __builtin_nanf128(""); }

} // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

Quad _FortranAModReal16(Quad a, Quad p, const char *, int) { return __builtin_fmodf128(a, p); }

Quad _FortranAModuloReal16(Quad a, Quad p, const char *, int) {
  Quad rest = __builtin_fmodf128(a, p);
  return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;
}

int32_t _FortranAExponent16_4(Quad x) {
  return __builtin_isfinite(x) ? exponentOf(x) : std::numeric_limits<int32_t>::max();
}

int64_t _FortranAExponent16_8(Quad x) {
  return __builtin_isfinite(x) ? exponentOf(x) : std::numeric_limits<int64_t>::max();
}

Quad _FortranAScale16(Quad x, int64_t power) { return __builtin_scalblnf128(x, power); }

Quad _FortranAFraction16(Quad x) {
  return __builtin_isfinite(x) ? _FortranAScale16(x, -exponentOf(x)) : notANumber();
}

Quad _FortranASetExponent16(Quad x, int64_t power) {
  return _FortranAScale16(_FortranAFraction16(x), power);
}

Quad _FortranARRSpacing16(Quad x) { return _FortranASetExponent16(__builtin_fabsf128(x), digits); }

Quad _FortranASpacing16(Quad x) {
  if (!__builtin_isfinite(x))
    return notANumber();
  constexpr int tiny = leastExponent - 1;
  return _FortranAScale16(1, x == 0 ? tiny : std::max(exponentOf(x) - digits, tiny));
}

Quad _FortranANearest16(Quad x, bool upward) {
  return __builtin_nextafterf128(x, upward ? __builtin_inff128() : -__builtin_inff128());
}

} // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#pragma GCC visibility pop
