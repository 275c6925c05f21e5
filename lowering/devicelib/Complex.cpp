// C's complex functions, which no GPU's math library has and no CPU's runs in lanes. The inverse
// ones follow W. Kahan, "Branch Cuts for Complex Elementary Functions", and so heed the sign of
// zero on a cut.
#include "lowering/devicelib/Complex.h"

#include "lowering/devicelib/Context.h"
#include "lowering/devicelib/Real.h"

namespace ompjit::device {
namespace {

template <typename T>
T largerPart(Complex<T> z) {
  return fmax(fabs(z.re), fabs(z.im));
}

template <typename T>
Complex<T> scaled(Complex<T> z, int exponent) {
  return {ldexp(z.re, exponent), ldexp(z.im, exponent)};
}

template <typename T>
Complex<T> timesI(Complex<T> z) {
  return {-z.im, z.re};
}
template <typename T>
Complex<T> overI(Complex<T> z) {
  return {z.im, -z.re};
}

/// Smith's method: dividing through by the larger part keeps the squares from overflowing.
template <typename T>
Complex<T> divideExtremes(Complex<T> a, Complex<T> b) {
  if (b.re == 0 && b.im == 0) [[unlikely]]
    return {a.re / b.re, a.im / b.re};
  if (fmax(largerPart(a), largerPart(b)) > RealLimits<T>::huge / 2) [[unlikely]] {
    a = {a.re / 2, a.im / 2};
    b = {b.re / 2, b.im / 2};
  }
  if (fabs(b.re) < fabs(b.im)) {
    a = overI(a);
    b = overI(b);
  }
  T ratio = isInfinite(b.im) ? copysign(T(1), b.re * b.im) : b.im / b.re;
  T denominator = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / denominator, (a.im - a.re * ratio) / denominator};
}

/// The schoolbook formula, which has one division less, wherever its products are safe.
template <typename T>
Complex<T> divide(Complex<T> a, Complex<T> b) {
  constexpr T most = sizeof(T) == 4 ? T(0x1p50) : T(0x1p480), least = 1 / most;
  T above = fabs(a.re) + fabs(a.im), below = fabs(b.re) + fabs(b.im);
  if (!(below > least && above + below < most && (above > least || above == 0))) [[unlikely]]
    return divideExtremes(a, b);
  T square = b.re * b.re + b.im * b.im;
  return {(a.re * b.re + a.im * b.im) / square, (a.im * b.re - a.re * b.im) / square};
}

template <typename T>
Complex<T> complexExp(Complex<T> z) {
  // The modulus may overflow although the parts do not.
  T modulus = exp(z.re), rest = 1;
  if (isInfinite(modulus)) [[unlikely]]
    modulus = rest = exp(z.re / 2);
  T sine = modulus * sin(z.im) * rest;
  return {modulus * cos(z.im) * rest, z.im == 0 ? z.im : sine};
}

/// `hypot`, which few values are large or small enough to need.
template <typename T>
T modulusOf(Complex<T> z) {
  T square = z.re * z.re + z.im * z.im;
  if (!isSafeSquare(square) && z != Complex<T>()) [[unlikely]]
    return hypot(z.re, z.im);
  return sqrt(square);
}

template <typename T>
T logModulus(Complex<T> z) {
  T large = largerPart(z), small = fmin(fabs(z.re), fabs(z.im));
  if (large > T(0.6) && large < T(1.25))
    return log1p(fma(small, small, (large - 1) * (large + 1))) / 2;
  if (large > RealLimits<T>::huge / 2) [[unlikely]]
    return log(hypot(z.re / 2, z.im / 2)) + log(T(2));
  return log(modulusOf(z));
}

template <typename T>
Complex<T> complexLog(Complex<T> z) {
  return {logModulus(z), atan2(z.im, z.re)};
}

template <typename T>
Complex<T> complexSqrt(Complex<T> z) {
  if (isInfinite(z.im))
    return {infinity<T>, z.im};
  if (z.re == 0 && z.im == 0)
    return {0, z.im};
  T large = largerPart(z);
  int half = large > RealLimits<T>::huge / 4 ? 1 : large < 4 * RealLimits<T>::tiny ? -32 : 0;
  if (half) [[unlikely]]
    z = scaled(z, -2 * half);
  T major = sqrt((fabs(z.re) + modulusOf(z)) / 2), minor = fabs(z.im) / (2 * major);
  Complex<T> root(z.re < 0 ? minor : major, copysign(z.re < 0 ? major : minor, z.im));
  if (half) [[unlikely]]
    return scaled(root, half);
  return root;
}

template <typename T>
Complex<T> complexPow(Complex<T> base, Complex<T> exponent) {
  if (exponent == Complex<T>())
    return 1;
  if (base == Complex<T>() && exponent.re > 0)
    return 0;
  return complexExp(exponent * complexLog(base));
}

/// `growing * factor`, where a factor of zero wins even against an overflow.
template <typename T>
T damp(T growing, T factor) {
  return factor == 0 ? copysign(T(1), growing) * factor : growing * factor;
}

template <typename T>
Complex<T> complexSinh(Complex<T> z) {
  return {sinh(z.re) * cos(z.im), damp(cosh(z.re), sin(z.im))};
}

template <typename T>
Complex<T> complexCosh(Complex<T> z) {
  return {cosh(z.re) * cos(z.im), damp(sinh(z.re), sin(z.im))};
}

template <typename T>
Complex<T> complexTanh(Complex<T> z) {
  T sine = sin(z.im), cosine = cos(z.im);
  if (fabs(z.re) > 20)
    return {copysign(T(1), z.re), 4 * sine * cosine * exp(-2 * fabs(z.re))};
  T hyperbolic = sinh(z.re), denominator = hyperbolic * hyperbolic + cosine * cosine;
  return {hyperbolic * cosh(z.re) / denominator, sine * cosine / denominator};
}

template <typename T>
Complex<T> complexAsin(Complex<T> z) {
  Complex<T> below = complexSqrt<T>({1 - z.re, -z.im}), above = complexSqrt<T>({1 + z.re, z.im});
  return {atan2(z.re, (below * above).re), asinh((conjugate(below) * above).im)};
}

template <typename T>
Complex<T> complexAcos(Complex<T> z) {
  Complex<T> below = complexSqrt<T>({1 - z.re, -z.im}), above = complexSqrt<T>({1 + z.re, z.im});
  return {2 * atan2(below.re, above.re), asinh((conjugate(above) * below).im)};
}

template <typename T>
Complex<T> complexAcosh(Complex<T> z) {
  Complex<T> angle = complexAcos(z);
  return {fabs(angle.im), copysign(angle.re, z.im)};
}

template <typename T>
Complex<T> complexAtanh(Complex<T> z) {
  T x = fabs(z.re), y = z.im;
  if (largerPart(z) > sqrt(RealLimits<T>::huge) / 4)
    return {divide<T>(1, z).re, copysign(T(1.57079632679489661923), y)};
  return {copysign(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, z.re),
          atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <typename T>
Complex<T> complexPowi(Complex<T> base, int64_t exponent) {
  Complex<T> power = raise(base, magnitudeOf(exponent));
  return exponent < 0 ? divide<T>(1, power) : power;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define UNARY(name, T, value)                                                                      \
  Complex<T> ROUTINE(name)(const Context &, Complex<T> z) { return value; }
#define BOTH_WIDTHS(name, value) UNARY(name##f, float, value) UNARY(name, double, value)

#define ARITHMETIC(T, suffix, runtimeMode, powi, powk)                                             \
  T ROUTINE(cabs##suffix)(const Context &, Complex<T> z) { return modulusOf(z); }                  \
  T ROUTINE(carg##suffix)(const Context &, Complex<T> z) { return atan2(z.im, z.re); }             \
  Complex<T> ROUTINE(cpow##suffix)(const Context &, Complex<T> a, Complex<T> b) {                  \
    return complexPow(a, b);                                                                       \
  }                                                                                                \
  Complex<T> ROUTINE(__div##runtimeMode)(const Context &, T a, T b, T c, T d) {                    \
    return divide<T>({a, b}, {c, d});                                                              \
  }                                                                                                \
  Complex<T> ROUTINE(__mul##runtimeMode)(const Context &, T a, T b, T c, T d) {                    \
    return Complex<T>(a, b) * Complex<T>(c, d);                                                    \
  }                                                                                                \
  Complex<T> ROUTINE(powi)(const Context &, Complex<T> base, int32_t exponent) {                   \
    return complexPowi(base, exponent);                                                            \
  }                                                                                                \
  Complex<T> ROUTINE(powk)(const Context &, Complex<T> base, int64_t exponent) {                   \
    return complexPowi(base, exponent);                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
extern "C" {

BOTH_WIDTHS(cexp, complexExp(z))
BOTH_WIDTHS(clog, complexLog(z))
BOTH_WIDTHS(csqrt, complexSqrt(z))
BOTH_WIDTHS(csinh, complexSinh(z))
BOTH_WIDTHS(ccosh, complexCosh(z))
BOTH_WIDTHS(ctanh, complexTanh(z))
BOTH_WIDTHS(csin, overI(complexSinh(timesI(z))))
BOTH_WIDTHS(ccos, complexCosh(timesI(z)))
BOTH_WIDTHS(ctan, overI(complexTanh(timesI(z))))
BOTH_WIDTHS(casin, complexAsin(z))
BOTH_WIDTHS(cacos, complexAcos(z))
BOTH_WIDTHS(catan, overI(complexAtanh(timesI(z))))
BOTH_WIDTHS(casinh, overI(complexAsin(timesI(z))))
BOTH_WIDTHS(cacosh, complexAcosh(z))
BOTH_WIDTHS(catanh, complexAtanh(z))

ARITHMETIC(float, f, sc3, _FortranAcpowi, _FortranAcpowk)
ARITHMETIC(double, , dc3, _FortranAzpowi, _FortranAzpowk)

} // extern "C"
} // namespace ompjit::device
