// The hardware's rules for real numbers of 16, 32 and 64 bits.
#pragma once

#include "tests/mock/amdgpu/Values.h"

#include <cmath>

namespace ompjit::mock::amdgpu {

template <typename Real>
struct Layout {
  using Bits = BitsOf<Real>;
  static constexpr int fractionBits = sizeof(Real) == 2 ? 10 : sizeof(Real) == 4 ? 23 : 52;
  static constexpr Bits sign = Bits(1) << (8 * sizeof(Real) - 1);
  static constexpr Bits quiet = Bits(1) << (fractionBits - 1);
  static constexpr Bits infinity = sign - 2 * quiet;
  static constexpr int bias = infinity >> (fractionBits + 1);
};

/// What the host's library computes in: it has no functions of halves.
template <typename Real>
using Host = std::conditional_t<sizeof(Real) == 2, double, Real>;

template <typename Real>
BitsOf<Real> magnitudeBits(Real value) {
  return toBits(value) & ~Layout<Real>::sign;
}
template <typename Real>
int biasedExponent(Real value) {
  return magnitudeBits(value) >> Layout<Real>::fractionBits;
}
template <typename Real>
bool isNegative(Real value) {
  return toBits(value) & Layout<Real>::sign;
}
template <typename Real>
bool isNan(Real value) {
  return magnitudeBits(value) > Layout<Real>::infinity;
}
template <typename Real>
bool isFinite(Real value) {
  return magnitudeBits(value) < Layout<Real>::infinity;
}
template <typename Real>
bool isSignalling(Real value) {
  return isNan(value) && !(toBits(value) & Layout<Real>::quiet);
}
template <typename Real>
Real quieted(Real value) {
  return isNan(value) ? fromBits<Real>(toBits(value) | Layout<Real>::quiet) : value;
}
template <typename Real>
Real flushed(Real value) {
  return biasedExponent(value) ? value : fromBits<Real>(toBits(value) & Layout<Real>::sign);
}
template <typename Real>
Real scaled(Real value, int exponent) {
  return Real(std::ldexp(Host<Real>(value), exponent));
}

/// A signalling NaN wins, and a quiet one loses. -0 is less than +0.
template <bool wantsLarger, typename Real>
Real extreme(Real a, Real b) {
  if (isSignalling(a) || isSignalling(b))
    return quieted(isSignalling(a) ? a : b);
  if (isNan(a) || isNan(b))
    return isNan(a) ? b : a;
  return (a == b ? isNegative(a) : a < b) == wantsLarger ? b : a;
}
template <typename Real>
Real minimum(Real a, Real b) {
  return extreme<false>(a, b);
}
template <typename Real>
Real maximum(Real a, Real b) {
  return extreme<true>(a, b);
}

class VectorTable;
/// The steps from which compilers build division, and the argument reduction of sines.
void addStepOperations(VectorTable &table);

} // namespace ompjit::mock::amdgpu
