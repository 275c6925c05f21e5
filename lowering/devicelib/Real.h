// The math library under one name for `float` and `double`. Each target supplies the functions.
#pragma once

#include <stdint.h>

namespace ompjit::device {

#define REAL_FUNCTION(name)                                                                        \
  template <typename... Rest>                                                                      \
  float name(float x, Rest... rest) {                                                              \
    return __builtin_##name##f(x, rest...);                                                        \
  }                                                                                                \
  template <typename... Rest>                                                                      \
  double name(double x, Rest... rest) {                                                            \
    return __builtin_##name(x, rest...);                                                           \
  }
REAL_FUNCTION(asinh)
REAL_FUNCTION(atan2)
REAL_FUNCTION(copysign)
REAL_FUNCTION(cos)
REAL_FUNCTION(cosh)
REAL_FUNCTION(erfc)
REAL_FUNCTION(exp)
REAL_FUNCTION(fabs)
REAL_FUNCTION(fma)
REAL_FUNCTION(fmax)
REAL_FUNCTION(fmin)
REAL_FUNCTION(hypot)
REAL_FUNCTION(ldexp)
REAL_FUNCTION(log)
REAL_FUNCTION(log1p)
REAL_FUNCTION(sin)
REAL_FUNCTION(sinh)
REAL_FUNCTION(sqrt)
REAL_FUNCTION(trunc)
#undef REAL_FUNCTION

template <typename T>
struct RealLimits;
template <>
struct RealLimits<float> {
  using Bits = uint32_t;
  static constexpr int digits = __FLT_MANT_DIG__, minExponent = __FLT_MIN_EXP__;
  static constexpr float tiny = __FLT_MIN__, huge = __FLT_MAX__;
};
template <>
struct RealLimits<double> {
  using Bits = uint64_t;
  static constexpr int digits = __DBL_MANT_DIG__, minExponent = __DBL_MIN_EXP__;
  static constexpr double tiny = __DBL_MIN__, huge = __DBL_MAX__;
};

template <typename T>
constexpr T infinity = T(__builtin_inff());
template <typename T>
constexpr T notANumber = T(__builtin_nanf(""));

template <typename T>
bool isFinite(T x) {
  return fabs(x) < infinity<T>;
}
template <typename T>
bool isInfinite(T x) {
  return fabs(x) == infinity<T>;
}

/// Whether a sum of squares has neither overflowed nor lost digits to an underflow.
template <typename T>
bool isSafeSquare(T sum) {
  constexpr T least = RealLimits<T>::tiny * T(uint64_t(1) << RealLimits<T>::digits);
  return sum >= least && sum <= RealLimits<T>::huge;
}

/// The e of x = f * 2^e with 0.5 <= |f| < 1, for a finite x that is not zero.
template <typename T>
int exponentOf(T x) {
  using Limits = RealLimits<T>;
  int shift = fabs(x) < Limits::tiny ? Limits::digits : 0;
  T normal = shift ? x * T(uint64_t(1) << Limits::digits) : x;
  int field = int(__builtin_bit_cast(typename Limits::Bits, fabs(normal)) >> (Limits::digits - 1));
  return field + Limits::minExponent - 1 - shift;
}

/// `base` to the power `exponent`, by squaring.
template <typename T>
T raise(T base, uint64_t exponent) {
  T power = exponent & 1 ? base : T(1);
  // Counted, so that it unrolls for a constant.
#pragma clang loop unroll(full)
  for (int bit = 1, bits = 64 - __builtin_clzl(exponent | 1); bit < bits; ++bit) {
    base = base * base;
    if (exponent >> bit & 1)
      power = power * base;
  }
  return power;
}

inline uint64_t magnitudeOf(int64_t value) { return value < 0 ? -uint64_t(value) : value; }

} // namespace ompjit::device
