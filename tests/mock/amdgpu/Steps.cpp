// Instructions that are one step of a longer sequence. A division is:
//
//   d = div_scale(den, den, num);  n, vcc = div_scale(num, den, num)
//   r = rcp(d), refined;  q = n * r;  e = n - d * q
//   div_fixup(div_fmas(e, r, q, vcc), den, num)
//
// The manuals' pseudocode for these does not divide correctly at the ends of the range. Where this
// file departs from it, it says so; the tests hold the whole sequence against IEEE's division.
#include "tests/mock/amdgpu/Reals.h"
#include "tests/mock/amdgpu/Vector.h"

namespace ompjit::mock::amdgpu {
namespace {

/// The power of two by which a division's operands are scaled.
template <typename T>
constexpr int divisionScale = sizeof(T) == 4 ? 64 : 128;

/// Scales `value`, which is one of the other two, so that no step of the division overflows or
/// meets a denormal. The flag says that only one of them is scaled, and so is the quotient.
template <typename T>
Flagged<T> scaleForDivision(T value, T denominator, T numerator) {
  constexpr int scale = divisionScale<T>, nearOverflow = sizeof(T) == 4 ? 96 : 768;
  constexpr T smallestNormal = std::numeric_limits<T>::min();
  if (numerator == 0 || denominator == 0)
    return {std::numeric_limits<T>::quiet_NaN(), false};
  if (biasedExponent(numerator) - biasedExponent(denominator) >= nearOverflow)
    return {value == denominator ? scaled(value, scale) : value, true};
  if (biasedExponent(denominator) == 0)
    return {scaled(value, scale), false};
  bool hasTinyReciprocal = std::fabs(denominator) > 1 / smallestNormal;
  bool hasTinyQuotient = std::fabs(numerator / denominator) < smallestNormal;
  if (hasTinyReciprocal && hasTinyQuotient) // The manual scales up here, which would overflow.
    return {value == denominator ? scaled(value, -scale) : value, true};
  if (hasTinyReciprocal)
    return {scaled(value, -scale), false};
  if (hasTinyQuotient)
    return {value == numerator ? scaled(value, scale) : value, true};
  bool hasTinyNumerator = biasedExponent(numerator) <= (sizeof(T) == 4 ? 23 : 53);
  return {hasTinyNumerator ? scaled(value, scale) : value, false};
}

/// `a * b + c`, with the quotient's scaling undone before the one rounding. The manual has one
/// factor for both directions, but a quotient that was scaled down is large, and the other small.
template <typename T>
T fuseAndUnscale(T a, T b, T c, bool isScaled) {
  T sum = std::fma(a, b, c);
  if (!isScaled || !isFinite(sum))
    return sum;
  if (std::fabs(c) >= 1)
    return scaled(sum, divisionScale<T>);
  // A denormal result rounds again, so a tie must lean to the side of what the first one lost.
  T lost = std::fma(a, b, c - sum);
  long double lean = lost == 0 ? 0 : std::copysign(std::ldexp(1.0L * sum, -60), 1.0L * lost);
  return T(std::ldexp(sum + lean, -divisionScale<T>));
}

template <typename T>
T fixUpDivision(T quotient, T denominator, T numerator) {
  using Bits = Layout<T>;
  auto withSign = [&](BitsOf<T> magnitude) {
    return fromBits<T>(magnitude | ((toBits(denominator) ^ toBits(numerator)) & Bits::sign));
  };
  if (isNan(numerator) || isNan(denominator))
    return quieted(isNan(numerator) ? numerator : denominator);
  if ((denominator == 0 && numerator == 0) || (!isFinite(denominator) && !isFinite(numerator)))
    return fromBits<T>(Bits::sign | Bits::infinity | Bits::quiet);
  if (denominator == 0 || !isFinite(numerator))
    return withSign(Bits::infinity);
  if (numerator == 0 || !isFinite(denominator) ||
      (sizeof(T) > 2 &&
       biasedExponent(numerator) - biasedExponent(denominator) < -Bits::bias - Bits::fractionBits))
    return withSign(0);
  // The manual tests the denominator for this overflow, which it has shown to be finite.
  return withSign(isFinite(quotient) ? magnitudeBits(quotient) : Bits::infinity);
}

/// The binary digits of 2 / pi, by `bc -l`. The hardware has the first 1201.
constexpr uint64_t twoOverPi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x5603000000000000};

/// 53 digits of 2 / pi, counted from the first that matters to the sine of `angle`.
double segmentOfTwoOverPi(double angle, uint32_t segment) {
  constexpr int digits = 53, firstSkipping = 1077, firstScaled = 1968;
  int exponent = biasedExponent(angle);
  int skipped = int(segment % 32) * digits + std::max(exponent - firstSkipping, 0);
  auto word = [](size_t index) { return index < std::size(twoOverPi) ? twoOverPi[index] : 0; };
  auto window = (unsigned __int128)word(skipped / 64) << 64 | word(skipped / 64 + 1);
  auto bits = uint64_t(window << skipped % 64 >> (128 - digits));
  return std::ldexp(double(bits), -digits - skipped + (exponent >= firstScaled ? 128 : 0));
}

template <typename T>
void addDivision(VectorTable &table) {
  std::string type = suffixOf<T>();
  table.add(
      "div_fixup" + type, [](T q, T d, T n) { return fixUpDivision(q, d, n); },
      sizeof(T) == 2 ? VectorOperation::keepsHighHalf : 0U);
  if constexpr (sizeof(T) > 2) {
    table.add(
        "div_scale" + type, [](T value, T d, T n) { return scaleForDivision(value, d, n); },
        VectorOperation::movesBits);
    table.add(
        "div_fmas" + type,
        [](T a, T b, T c, Flag isScaled) { return fuseAndUnscale(a, b, c, bool(isScaled)); },
        VectorOperation::readsVcc | VectorOperation::movesBits);
  }
}

} // namespace

void addStepOperations(VectorTable &table) {
  addDivision<Half>(table);
  addDivision<float>(table);
  addDivision<double>(table);
  table.alias("div_fixup_legacy_f16", "div_fixup_f16", 0);
  table.add("trig_preop_f64",
            [](double angle, uint32_t segment) { return segmentOfTwoOverPi(angle, segment); });
}

} // namespace ompjit::mock::amdgpu
