// Fortran's elemental functions on the model of real numbers, and MOD and MODULO.
#include "lowering/devicelib/Real.h"
#include "lowering/devicelib/fortran/Descriptor.h"

// By name: LLVM takes the builtin for a cheap instruction, and would run it on every path.
extern "C" double fmod(double, double);

namespace ompjit::device {
namespace {

/// `fmod`, without its loop. The rounded quotient is at most one too large, and what is left of `a`
/// is then smaller than `p`, so each step is exact.
template <typename T>
T mod(T a, T p) {
  T quotient = trunc(a / p);
  if (!(fabs(quotient) < T(uint64_t(1) << RealLimits<T>::digits)) || isInfinite(p)) [[unlikely]]
    return T(fmod(a, p));
  T rest = fma(-fabs(quotient), fabs(p), fabs(a));
  return copysign(rest < 0 ? rest + fabs(p) : rest, a);
}

template <typename T>
T modulo(T a, T p) {
  if (isInfinite(p))
    return notANumber<T>;
  T rest = mod(a, p);
  return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;
}

template <typename Integer, typename T>
Integer exponent(T x) {
  if (!isFinite(x))
    return Integer(~uint64_t(0) >> (65 - 8 * sizeof(Integer)));
  return x == 0 ? 0 : exponentOf(x);
}

template <typename T>
T scale(T x, int64_t power) {
  return ldexp(x, int(power > 9999 ? 9999 : power < -9999 ? -9999 : power));
}

template <typename T>
T fraction(T x) {
  return isFinite(x) ? ldexp(x, -exponent<int>(x)) : notANumber<T>;
}

template <typename T>
T spacing(T x) {
  using Limits = RealLimits<T>;
  if (!isFinite(x))
    return notANumber<T>;
  return x == 0 ? Limits::tiny : fmax(ldexp(T(1), exponentOf(x) - Limits::digits), Limits::tiny);
}

template <typename T>
T nearest(T x, bool upwards) {
  using Bits = typename RealLimits<T>::Bits;
  if (__builtin_isnan(x) || x == (upwards ? infinity<T> : -infinity<T>))
    return x;
  if (x == 0)
    return copysign(__builtin_bit_cast(T, Bits(1)), T(upwards ? 1 : -1));
  return __builtin_bit_cast(T, Bits(__builtin_bit_cast(Bits, x) + ((x > 0) == upwards ? 1 : -1)));
}

double erfcScaled(double x) {
  if (x < 12) {
    // The rounding error of x^2 would be magnified by the exponential.
    double square = x * x, grown = exp(square) * erfc(x);
    return isFinite(grown) ? fma(grown, fma(x, x, -square), grown) : grown;
  }
  // Laplace's continued fraction, which here converges within a few terms.
  double tail = x;
  for (int k = 12; k > 0; --k)
    tail = x + 0.5 * k / tail;
  return 0.56418958354775628695 / tail;
}

} // namespace

extern "C" {

#define REAL_ROUTINES(T, kind)                                                                     \
  T PURE_FORTRAN_ROUTINE(ModReal##kind)(const Context &, T a, T p, const char *, int) {            \
    return mod(a, p);                                                                              \
  }                                                                                                \
  T PURE_FORTRAN_ROUTINE(ModuloReal##kind)(const Context &, T a, T p, const char *, int) {         \
    return modulo(a, p);                                                                           \
  }                                                                                                \
  int32_t PURE_FORTRAN_ROUTINE(Exponent##kind##_4)(const Context &, T x) {                         \
    return exponent<int32_t>(x);                                                                   \
  }                                                                                                \
  int64_t PURE_FORTRAN_ROUTINE(Exponent##kind##_8)(const Context &, T x) {                         \
    return exponent<int64_t>(x);                                                                   \
  }                                                                                                \
  T PURE_FORTRAN_ROUTINE(Fraction##kind)(const Context &, T x) { return fraction(x); }             \
  T PURE_FORTRAN_ROUTINE(Scale##kind)(const Context &, T x, int64_t power) {                       \
    return scale(x, power);                                                                        \
  }                                                                                                \
  T PURE_FORTRAN_ROUTINE(SetExponent##kind)(const Context &, T x, int64_t power) {                 \
    return scale(fraction(x), power);                                                              \
  }                                                                                                \
  T PURE_FORTRAN_ROUTINE(Spacing##kind)(const Context &, T x) { return spacing(x); }               \
  T PURE_FORTRAN_ROUTINE(RRSpacing##kind)(const Context &, T x) {                                  \
    return ldexp(fabs(fraction(x)), RealLimits<T>::digits);                                        \
  }                                                                                                \
  T PURE_FORTRAN_ROUTINE(Nearest##kind)(const Context &, T x, bool upwards) {                      \
    return nearest(x, upwards);                                                                    \
  }                                                                                                \
  T PURE_FORTRAN_ROUTINE(ErfcScaled##kind)(const Context &, T x) { return T(erfcScaled(x)); }

REAL_ROUTINES(float, 4)
REAL_ROUTINES(double, 8)

// Flang's code for NEAREST and the IEEE functions raises flags, which a GPU does not have.
uint32_t FORTRAN_ROUTINE(MapException)(const Context &, uint32_t flags) { return flags; }
void FORTRAN_ROUTINE(feraiseexcept)(const Context &, uint32_t) {}

} // extern "C"
} // namespace ompjit::device
