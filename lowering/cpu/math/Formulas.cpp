#include "lowering/cpu/math/Formulas.h"

#include "lowering/cpu/math/Coefficients.h"
#include "lowering/cpu/math/Tables.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

using namespace coefficients;

/// The bits of an index into a table.
constexpr int indexBits = std::countr_zero(tableColumns);

Pair pairOf(const Constants &parts, Expr like) { return {like[parts][0], like[parts][1]}; }

Expr clamp(Expr x, double limit) { return atMost(atLeast(x, -limit), limit); }

/// Whether x lies outside [2^lowest, 2^highest), or is a NaN.
Expr isOutside(Expr x, int lowest, int highest) {
  auto shifted = [&](int exponent) { return std::ldexp(exponent, x.fractionBits()); };
  return ~(bitsOf(x) - shifted(lowest + x.maxExponent()) < shifted(highest - lowest));
}

/// Below this, x + O(x^3) rounds to x.
double tinyLimit(Expr x) { return std::ldexp(1, -(x.fractionBits() + 2) / 2); }

// Exponentials. With n a multiple of 1/16, e^x = 2^n * e^r. A table has the powers of 2.

/// 2^-this rounds to zero, and 2^this overflows.
double binades(Expr x) { return x.maxExponent() + x.fractionBits() + 2; }

Expr scaledExp(const Rounded &n, Expr r) {
  SmallVector<Expr> entry = lookUp(powersOfTwo, n.count);
  Expr growth = fma(r * r, polynomial(r, expSeries), r + entry[1]);
  return scale(fma(entry[0], growth, entry[0]), n.real);
}

Expr subtractMultiple(Expr x, Expr n, const Constants &step) {
  return fma(n, -x[step][1], fma(n, -x[step][0], x));
}

Outcome exp(Expr x, Expr) {
  x = clamp(x, binades(x) * numbers::ln2);
  Rounded n(x, numbers::log2e, indexBits);
  return {scaledExp(n, subtractMultiple(x, n.real, ln2))};
}

Outcome exp2(Expr x, Expr) {
  x = clamp(x, binades(x));
  Rounded n(x, 1, indexBits);
  return {scaledExp(n, (x - n.real) * numbers::ln2)};
}

Outcome exp10(Expr x, Expr) {
  x = clamp(x, binades(x) * numbers::ln2 / numbers::ln10);
  Rounded n(x, numbers::ln10 / numbers::ln2, indexBits);
  return {scaledExp(n, subtractMultiple(x, n.real, log10Of2) * numbers::ln10)};
}

/// e^x as `fraction` * 2^floor(exponent). It is close enough that e^x - 1 loses no digits.
struct Exponential {
  explicit Exponential(Pair x) {
    Rounded n(x.high, numbers::log2e, indexBits);
    SmallVector<Expr> entry = lookUp(powersOfTwo, n.count);
    Pair r = exactSum(fma(n.real, -x.high[ln2][0], x.high),
                      Pair{fma(n.real, -x.high[ln2][1], entry[1]), x.low}.rounded());
    Expr rest = fma(r.high * r.high, polynomial(r.high, closeExpSeries), r.low);
    Pair linear = exactFma(entry[0], r.high, entry[0]);
    fraction = exactSum(linear.high, fma(entry[0], rest, linear.low));
    exponent = n.real;
  }

  Pair scaled(Expr by) const { return {scale(fraction.high, by), scale(fraction.low, by)}; }

  Pair fraction;
  Expr exponent;
};

/// (e^|x| + sign * e^-|x|) / 2
Outcome hyperbolic(Expr x, double sign) {
  Expr size = abs(x);
  Exponential growth({size});
  Pair large = growth.scaled(growth.exponent - 1), small = Pair{sign / 4} / large;
  return {addLow(exactSum(large.high, small.high), large.low + small.low).rounded(),
          size > (x.maxExponent() - x.fractionBits()) * numbers::ln2};
}

Outcome cosh(Expr x, Expr) { return hyperbolic(x, 1); }

Outcome sinh(Expr x, Expr) {
  Outcome size = hyperbolic(x, -1);
  return {select(abs(x) < tinyLimit(x), x, flipSign(size.value, bitsOf(x))), size.isUncovered};
}

/// (e^2x - 1) / (e^2x + 1)
Outcome tanh(Expr x, Expr) {
  // From here on, the result rounds to 1.
  Expr size = atMost(abs(x), (x.fractionBits() + 4) * numbers::ln2 / 2);
  Exponential growth({size + size});
  Pair power = growth.scaled(growth.exponent);
  Pair ratio =
      addLow(exactSum(power.high, -1), power.low) / addLow(exactSum(power.high, 1), power.low);
  return {select(size < tinyLimit(x), x, flipSign(ratio.rounded(), bitsOf(x)))};
}

// Logarithms. With x = 2^k * m, and c from a table close to 1/m,
// log x = k log 2 - log c + log(1 + r), where r = m * c - 1 is exact.

Expr isNotPositiveNormal(Expr x) { return isOutside(x, 1 - x.maxExponent(), x.maxExponent() + 1); }

/// The low part is under 2% of the high one, and the error is under 2^-10 ulps of 1.
Pair logarithm(Expr x) {
  // Half a column lower than 1, so that k is 0 and c is 1 on both sides of 1.
  double origin = std::ldexp(x.maxExponent() - 0.5 / tableColumns, x.fractionBits());
  Expr offset = bitsOf(x) - origin, k = toReal(offset >> x.fractionBits());
  Expr m = fromBits(bitsOf(x) - (offset & std::ldexp(-1, x.fractionBits())));
  SmallVector<Expr> entry = lookUp(logarithms, offset >> (x.fractionBits() - indexBits));
  Expr r = fma(m, entry[0], -1);
  Pair sum = exactSum(fma(k, x[shortLn2][0], entry[1]), r);
  return {sum.high,
          fma(r * r, polynomial(r, logSeries), fma(k, x[shortLn2][1], entry[2]) + sum.low)};
}

Outcome log(Expr x, Expr) { return {logarithm(x).rounded(), isNotPositiveNormal(x)}; }

template <const Constants &factor>
Outcome scaledLog(Expr x, Expr) {
  Pair natural = logarithm(x), by = pairOf(factor, x);
  return {fma(natural.high, by.high, fma(natural.low, by.high, natural.high * by.low)),
          isNotPositiveNormal(x)};
}

/// e^(y * logarithm)
Expr raise(Pair logarithm, Expr y) {
  Rounded n(logarithm.rounded(), y * numbers::log2e, indexBits);
  ArrayRef<double> step = n.real[shortLn2];
  Expr r = fma(y, logarithm.high, n.real * -step[0]) + fma(y, logarithm.low, n.real * -step[1]);
  return scaledExp(n, r);
}

Outcome pow(Expr x, Expr y) {
  // The exponent magnifies the logarithm's error.
  constexpr double largestExponent = 64;
  // Concentrations and the like are often zero.
  Expr isZero = equal(bitsOf(x), 0) & (y > 0);
  return {select(isZero, 0, raise(logarithm(x), y)),
          (isNotPositiveNormal(x) & ~isZero) | ~(abs(y) < largestExponent)};
}

// Trigonometric functions. |x| = n * pi/2 + r, where |r| is at most about pi/4.

struct Angle {
  explicit Angle(Expr x) {
    ArrayRef<double> step = x[halfPi];
    Expr size = abs(x);
    Rounded n(size, 2 * numbers::inv_pi);
    // The first difference is exact, and is a multiple of the last bit of what is then taken off.
    Pair rest = Pair{n.real} * Pair{-step[1], -step[2]};
    Pair r = addLow(exactSum(fma(n.real, -step[0], size), rest.high), rest.low);
    Expr square = r.high * r.high;
    Pair parabola = exactFma(r.high * -0.5, r.high, 1);
    sine = {r.high, fma(square * r.high, polynomial(square, sinSeries), r.low * parabola.high)};
    cosine = {parabola.high, fma(square * square, polynomial(square, cosSeries),
                                 fma(-r.high, r.low, parabola.low))};
    quadrant = n.count;
    isEven = equal(quadrant & 1, 0);
    // Beyond this, three parts of pi/2 are too few.
    isUncovered = size > (x.width() == 32 ? 0x1p16 : 0x1p40);
  }

  Pair sine, cosine; ///< Of r.
  Expr quadrant, isEven, isUncovered;
};

Outcome sin(Expr x, Expr) {
  Angle angle(x);
  Expr size = select(angle.isEven, angle.sine.rounded(), angle.cosine.rounded());
  return {flipSign(size, (angle.quadrant << (x.width() - 2)) ^ bitsOf(x)), angle.isUncovered};
}

Outcome cos(Expr x, Expr) {
  Angle angle(x);
  Expr size = select(angle.isEven, angle.cosine.rounded(), angle.sine.rounded());
  return {flipSign(size, (angle.quadrant + 1) << (x.width() - 2)), angle.isUncovered};
}

Outcome tan(Expr x, Expr) {
  Angle angle(x);
  Pair sine = normalised(angle.sine), cosine = normalised(angle.cosine);
  Pair ratio = select(angle.isEven, sine, cosine) / select(angle.isEven, cosine, sine);
  return {flipSign(ratio.rounded(), (angle.quadrant << (x.width() - 1)) ^ bitsOf(x)),
          angle.isUncovered};
}

// Functions that are polynomials piece by piece, and the inverse trigonometric ones.

Pair evaluatePiece(const Constants &pieces, Expr index, Pair distance) {
  SmallVector<Expr> entry = lookUp(pieces, index);
  Pair linear = exactFma(entry[1], distance.high, entry[0]);
  if (!distance.low.isLiteralZero())
    linear.low = fma(entry[1], distance.low, linear.low);
  return addLow(linear, polynomial(distance.high, ArrayRef(entry).drop_front(2)));
}

Pair evaluateEvenPieces(const Constants &pieces, double step, Pair x) {
  Rounded n(x.high, 1 / step);
  return evaluatePiece(pieces, n.count, {fma(n.real, -step, x.high), x.low});
}

Outcome erf(Expr x, Expr) {
  Pair size = evaluateEvenPieces(erfPieces, x[erfStep][0], {atMost(abs(x), x[erfLimit][0])});
  return {flipSign(size.rounded(), bitsOf(x))};
}

Outcome erfc(Expr x, Expr) {
  Expr size = atMost(abs(x), std::sqrt(binades(x) * numbers::ln2));
  // The index is the exponent of size + 2, counted from that of 2, and its next two bits.
  int shift = x.fractionBits() - 2;
  Expr index = (bitsOf(size + 2) + std::ldexp(1, shift - 1)) >> shift;
  Pair scaled = evaluatePiece(erfcPieces, index, {size - (fromBits(index << shift) - 2)});
  Exponential decay(Pair{-size} * Pair{size});
  Expr tail = scale((normalised(scaled) * decay.fraction).rounded(), decay.exponent);
  return {select(x < 0, 2 - tail, tail)};
}

/// With u = x + 1/2, gamma(x + 1) = e^(u * (log u - 1) + s), where s varies little.
Outcome tgamma(Expr x, Expr) {
  Pair u = exactSum(0.5, x), log = normalised(logarithm(u.high));
  Pair leading = Pair{u.high} * addLow(exactSum(-1, log.high), log.low);
  Pair s = evaluateEvenPieces(gammaPieces, gammaStep, {1 / u.high});
  Exponential next(
      addLow(anyExactSum(leading.high, s.high), fma(u.low, log.high, leading.low + s.low)));
  constexpr int overflowsBefore = 8;
  return {scale((next.fraction / Pair{x}).rounded(), next.exponent),
          isOutside(x, -x.fractionBits(), overflowsBefore)};
}

/// quarters * pi/2 + factor * angle, where the product is exact, and is the smaller term.
Expr addRightAngles(Expr quarters, Expr factor, Pair angle) {
  Pair right = pairOf(halfPi, factor);
  Pair sum = exactSum(quarters * right.high, factor * angle.high);
  return addLow(sum, fma(factor, angle.low, quarters * right.low)).rounded();
}

/// The angle of the point (across, up), or of its mirror image.
Expr arcTangent(Expr up, Expr across, std::optional<Expr> isMirrored) {
  Expr isSteep = up > across;
  Pair slope = Pair{select(isSteep, across, up)} / Pair{select(isSteep, up, across)};
  Expr quarters = isMirrored ? select(*isMirrored, 2, 0) : 0;
  return addRightAngles(select(isSteep, 1, quarters),
                        select(isMirrored ? isSteep ^ *isMirrored : isSteep, -1, 1),
                        evaluateEvenPieces(atanPieces, atanStep, slope));
}

Outcome atan(Expr x, Expr) {
  Expr size = atMost(abs(x), std::ldexp(1, 2 * x.fractionBits()));
  return {flipSign(arcTangent(size, 1, std::nullopt), bitsOf(x))};
}

/// Whether the products or quotients of two sizes could lose digits at the ends of the range.
Expr areExtreme(Expr a, Expr b, int limit) {
  auto isTiny = [&](Expr size) { return (size < std::ldexp(1, -limit)) & (size > 0); };
  return isOutside(a + b, -limit, limit) | isTiny(a) | isTiny(b);
}

Outcome atan2(Expr y, Expr x) {
  Expr up = abs(y), across = abs(x);
  return {flipSign(arcTangent(up, across, x < 0), bitsOf(y)),
          areExtreme(up, across, x.maxExponent() - x.fractionBits())};
}

/// asin(size), or for a size over 1/2 asin(sqrt((1 - size) / 2)), which is half of acos(size).
Pair reducedArcSine(Expr size, Expr isLarge) {
  Expr square = select(isLarge, fma(size, -0.5, 0.5), size * size);
  Pair r = select(isLarge, root({square}), Pair{size});
  return {r.high, fma(r.high * square, polynomial(square, asinSeries), r.low)};
}

Outcome asin(Expr x, Expr) {
  Expr size = abs(x), isLarge = size > 0.5;
  return {flipSign(
      addRightAngles(select(isLarge, 1, 0), select(isLarge, -2, 1), reducedArcSine(size, isLarge)),
      bitsOf(x))};
}

Outcome acos(Expr x, Expr) {
  Expr size = abs(x), isLarge = size > 0.5, sign = flipSign(1, bitsOf(x));
  return {addRightAngles(select(isLarge, 1 - sign, 1), select(isLarge, 2, -1) * sign,
                         reducedArcSine(size, isLarge))};
}

Outcome hypot(Expr x, Expr y) {
  Expr a = abs(x), b = abs(y), isFirst = a > b;
  Pair large{select(isFirst, a, b)}, small{select(isFirst, b, a)}, first = large * large;
  Pair second = small * small;
  Pair square = addLow(exactSum(first.high, second.high), first.low + second.low);
  int limit = (x.maxExponent() - x.fractionBits()) / 2;
  return {root(square).rounded(), isOutside(a + b, -limit, limit)};
}

/// Where libm's function for doubles errs by more than 1 ulp, that for long doubles stands in.
constexpr MathFormula formulas[] = {
    {"acos", acos},
    {"asin", asin},
    {"atan", atan},
    {"atan2", atan2, "atan2"},
    {"cos", cos, "cos"},
    {"cosh", cosh, "coshl"},
    {"erf", erf},
    {"erfc", erfc},
    {"exp", exp},
    {"exp10", exp10},
    {"exp2", exp2},
    {"hypot", hypot, "hypot"},
    {"log", log, "log"},
    {"log10", scaledLog<log10OfE>, "log10l"},
    {"log2", scaledLog<log2OfE>, "log2"},
    {"pow", pow, "pow"},
    {"sin", sin, "sin"},
    {"sinh", sinh, "sinhl"},
    {"tan", tan, "tan"},
    {"tanh", tanh},
    {"tgamma", tgamma, "tgammal"},
};

} // namespace

const MathFormula *findFormula(StringRef name) {
  const auto *found = find_if(formulas, [&](const MathFormula &each) { return each.name == name; });
  return found == std::end(formulas) ? nullptr : found;
}

Outcome raiseToQuarters(Expr x, int quarters) {
  unsigned count = std::abs(quarters), whole = count / 4;
  std::optional<Pair> power;
  if (count % 4) {
    Pair half = root({x});
    power = count % 4 == 2 ? half : count % 4 == 1 ? root(half) : half * root(half);
  }
  for (Pair square{x}; whole; whole /= 2) {
    if (whole % 2)
      power = power ? *power * square : square;
    if (whole > 1)
      square = square * square;
  }
  // The low parts must not underflow by much.
  constexpr int margin = 8;
  int limit = (x.maxExponent() - margin) * 4 / int(std::max(count, 4U));
  Expr isUncovered = isOutside(count % 4 ? x : abs(x), -limit, limit);
  if (quarters < 0)
    return {(Pair{1} / *power).rounded(), isUncovered};
  return {power->rounded(), isUncovered & ~equal(bitsOf(x), 0)};
}

} // namespace ompjit::lowering::cpu
