// The vector ALU's operations on real numbers. Those that the hardware approximates, such as
// `v_rcp` and `v_sin`, are nearly exact here.
#include "tests/mock/amdgpu/Reals.h"
#include "tests/mock/amdgpu/Vector.h"

#include <numbers>

namespace ompjit::mock::amdgpu {
namespace {

constexpr unsigned accumulates = VectorOperation::accumulates;
constexpr unsigned flushesDenormals = VectorOperation::flushesDenormals;
constexpr unsigned keepsHighHalf = VectorOperation::keepsHighHalf;
constexpr unsigned movesBits = VectorOperation::movesBits;

/// Truncates and saturates. A NaN becomes 0.
template <typename Integer>
Integer toInteger(double value) {
  using Limits = std::numeric_limits<Integer>;
  return value == value ? Integer(std::clamp<double>(value, Limits::min(), Limits::max())) : 0;
}

/// The bit of `v_cmp_class` for a value. After two for NaNs, they go from -infinity to +infinity.
template <typename Real>
unsigned classOf(Real value) {
  if (isNan(value))
    return !isSignalling(value);
  unsigned size = !isFinite(value) ? 3 : biasedExponent(value) ? 2 : magnitudeBits(value) ? 1 : 0;
  return isNegative(value) ? 5 - size : 6 + size;
}

template <typename Real>
Real fraction(Real value) {
  Real part = value - Real(std::floor(Host<Real>(value)));
  return part >= 1 ? fromBits<Real>(toBits(Real(1)) - 1) : part;
}

template <typename Real>
Real median(Real a, Real b, Real c) {
  if (isNan(a) || isNan(b) || isNan(c))
    return minimum(minimum(a, b), c);
  Real largest = maximum(maximum(a, b), c);
  return largest == a ? maximum(b, c) : largest == b ? maximum(a, c) : maximum(a, b);
}

/// The sine of an angle in revolutions, which is exact at the quarters.
double sineOfTurns(double turns) {
  double angle = std::remainder(turns, 1.0);
  if (std::fabs(angle) > 0.25)
    angle = std::copysign(0.5, angle) - angle;
  return std::sin(2 * std::numbers::pi * angle);
}

Half halfTowardZero(float value) {
  Half nearest = Half(value);
  bool isBeyond = std::fabs(float(nearest)) > std::fabs(value);
  return fromBits<Half>(toBits(nearest) - isBeyond);
}

template <typename T>
void addForEachPrecision(VectorTable &table) {
  using Exponent = std::conditional_t<sizeof(T) == 2, int16_t, int32_t>;
  std::string type = suffixOf<T>();
  unsigned ofThreeSources = sizeof(T) == 2 ? keepsHighHalf : 0;
  unsigned approximate = sizeof(T) == 4 ? flushesDenormals : 0;

  auto sum = [](T a, T b) { return T(a + b); };
  auto product = [](T a, T b) { return T(a * b); };
  auto fused = [](T a, T b, T c) { return T(std::fma(Host<T>(a), Host<T>(b), Host<T>(c))); };
  table.add("add" + type, sum);
  table.add("mul" + type, product);
  table.add("fma" + type, fused, ofThreeSources);
  table.alias("fmac" + type, "fma" + type, accumulates);
  if constexpr (sizeof(T) < 8) {
    table.addPacked("pk_add" + type, sum);
    table.addPacked("pk_mul" + type, product);
    table.addPacked("pk_fma" + type, fused);
  }
  table.add("min" + type, [](T a, T b) { return minimum(a, b); });
  table.add("max" + type, [](T a, T b) { return maximum(a, b); });
  table.add("cmp" + type, [](T a, T b, uint32_t relations) { return compare(a, b, relations); });
  table.add(
      "class" + type, [](T a, uint32_t classes) { return bool(classes >> classOf(a) & 1); },
      movesBits);

  table.add("trunc" + type, [](T a) { return T(std::trunc(Host<T>(a))); });
  table.add("ceil" + type, [](T a) { return T(std::ceil(Host<T>(a))); });
  table.add("floor" + type, [](T a) { return T(std::floor(Host<T>(a))); });
  table.add("rndne" + type, [](T a) { return T(__builtin_elementwise_roundeven(Host<T>(a))); });
  table.add("fract" + type, [](T a) { return fraction(a); });
  table.add("ldexp" + type, [](T a, Exponent by) { return scaled(a, by); });
  table.add("frexp_mant" + type, [](T a) {
    int exponent = 0;
    return T(std::frexp(Host<T>(a), &exponent));
  });
  table.add("frexp_exp" + suffixOf<Exponent>() + type,
            [](T a) { return Exponent(isFinite(a) && a != 0 ? std::ilogb(Host<T>(a)) + 1 : 0); });

  table.add("rcp" + type, [](T a) { return T(1 / Host<T>(a)); }, approximate);
  table.add("sqrt" + type, [](T a) { return T(std::sqrt(Host<T>(a))); }, approximate);
  table.add("rsq" + type, [](T a) { return T(1 / std::sqrt(double(a))); }, approximate);
}

template <typename T>
void addForShortPrecision(VectorTable &table) {
  std::string type = suffixOf<T>();
  unsigned ofThreeSources = sizeof(T) == 2 ? keepsHighHalf : 0;
  unsigned approximate = sizeof(T) == 4 ? flushesDenormals : 0;

  table.add("sub" + type, [](T a, T b) { return T(a - b); });
  table.add("subrev" + type, [](T a, T b) { return T(b - a); });
  unsigned unfused = ofThreeSources | flushesDenormals;
  table.add("mad" + type, [](T a, T b, T c) { return T(flushed(T(a * b)) + c); }, unfused);
  table.alias("mac" + type, "mad" + type, unfused | accumulates);
  table.alias("madak" + type, "mad" + type, unfused);
  table.alias("madmk" + type, "mad" + type, unfused);
  table.add("min3" + type, [](T a, T b, T c) { return minimum(minimum(a, b), c); }, ofThreeSources);
  table.add("max3" + type, [](T a, T b, T c) { return maximum(maximum(a, b), c); }, ofThreeSources);
  table.add("med3" + type, [](T a, T b, T c) { return median(a, b, c); }, ofThreeSources);

  table.add("exp" + type, [](T a) { return T(std::exp2(Host<T>(a))); }, approximate);
  table.add("log" + type, [](T a) { return T(std::log2(Host<T>(a))); }, approximate);
  table.add("sin" + type, [](T a) { return T(sineOfTurns(a)); });
  table.add("cos" + type, [](T a) { return T(sineOfTurns(std::remainder(double(a), 1) + 0.25)); });
}

template <typename Real, typename Integer>
void addConversions(VectorTable &table) {
  table.add("cvt" + suffixOf<Real>() + suffixOf<Integer>(), [](Integer a) { return Real(a); });
  table.add("cvt" + suffixOf<Integer>() + suffixOf<Real>(),
            [](Real a) { return toInteger<Integer>(a); });
}

void addOtherConversions(VectorTable &table) {
  table.add("cvt_f16_f32", [](float a) { return Half(a); });
  table.add("cvt_f32_f16", [](Half a) { return float(a); });
  table.add("cvt_f32_f64", [](double a) { return float(a); });
  table.add("cvt_f64_f32", [](float a) { return double(a); });
  table.add("cvt_flr_i32_f32", [](float a) { return toInteger<int32_t>(std::floor(a)); });
  table.add("cvt_rpi_i32_f32", [](float a) { return toInteger<int32_t>(std::floor(a + 0.5)); });
  table.add("cvt_f32_ubyte0", [](uint32_t a) { return float(a & 0xff); });
  table.add("cvt_f32_ubyte1", [](uint32_t a) { return float(a >> 8 & 0xff); });
  table.add("cvt_f32_ubyte2", [](uint32_t a) { return float(a >> 16 & 0xff); });
  table.add("cvt_f32_ubyte3", [](uint32_t a) { return float(a >> 24); });
  table.add("cvt_pkrtz_f16_f32",
            [](float a, float b) { return Pair<Half>{halfTowardZero(a), halfTowardZero(b)}; });
  table.add("pack_b32_f16", [](Half a, Half b) { return Pair<Half>{a, b}; });
}

void addMixedPrecision(VectorTable &table) {
  table.alias("fma_mix_f32", "fma_f32", 0);
  table.add("fma_mixlo_f16", [](float a, float b, float c) { return Half(std::fma(a, b, c)); });
  table.alias("fma_mixhi_f16", "fma_mixlo_f16", 0);
  table.add("dot2_f32_f16", [](Pair<Half> a, Pair<Half> b, float c) {
    return flushed(float(double(a.low) * b.low + double(a.high) * b.high + flushed(c)));
  });
  table.alias("dot2c_f32_f16", "dot2_f32_f16", accumulates);
}

} // namespace

void addRealOperations(VectorTable &table) {
  addForEachPrecision<Half>(table);
  addForEachPrecision<float>(table);
  addForEachPrecision<double>(table);
  addForShortPrecision<Half>(table);
  addForShortPrecision<float>(table);
  addConversions<Half, int16_t>(table);
  addConversions<Half, uint16_t>(table);
  addConversions<float, int32_t>(table);
  addConversions<float, uint32_t>(table);
  addConversions<double, int32_t>(table);
  addConversions<double, uint32_t>(table);
  addOtherConversions(table);
  addMixedPrecision(table);
  addStepOperations(table);

  table.alias("fmaak_f32", "fma_f32", 0);
  table.alias("fmamk_f32", "fma_f32", 0);
  table.alias("fma_legacy_f16", "fma_f16", 0);
  table.alias("mad_legacy_f16", "mad_f16", flushesDenormals);
  table.alias("pk_fmac_f16", "pk_fma_f16", accumulates);
  table.alias("rcp_iflag_f32", "rcp_f32", flushesDenormals);
  table.add("mul_legacy_f32", [](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; });
  table.addPacked("pk_min_f16", [](Half a, Half b) { return minimum(a, b); });
  table.addPacked("pk_max_f16", [](Half a, Half b) { return maximum(a, b); });
}

} // namespace ompjit::mock::amdgpu
