// Bessel functions of any integer order, which not every GPU's math library has. They come from
// those of orders 0 and 1, by the recurrence f(k+1) = 2k/x f(k) - f(k-1).
#include "lowering/devicelib/Context.h"
#include "lowering/devicelib/Real.h"

extern "C" {
[[gnu::const]] double j0(double), j1(double), y0(double), y1(double);
}

namespace ompjit::device {
namespace {

/// f(order), from f(0) and f(1).
double recurUpwards(double zeroth, double first, int64_t order, double x) {
  if (order == 0)
    return zeroth;
  double below = zeroth, value = first;
  for (int64_t k = 1; k < order && isFinite(value); ++k) {
    double above = 2 * double(k) / x * value - below;
    below = value;
    value = above;
  }
  return value;
}

/// Going up is stable only while the order is at most x. Beyond that, the ratios J(k) / J(k-1) are
/// found going down, from so far above the order that their arbitrary start is forgotten.
double firstKind(int64_t order, double x) {
  int64_t stable = x < double(order) ? int64_t(x) : order;
  double product = 1, ratio = 0;
  if (stable < order)
    for (int64_t k = order + 16 + int64_t(sqrt(60 * double(order))); k > stable && product; --k) {
      ratio = x / (2 * double(k) - x * ratio);
      product *= k <= order ? ratio : 1;
    }
  return product * recurUpwards(j0(x), j1(x), stable, x);
}

double besselJ(int order, double x) {
  double value = firstKind(int64_t(magnitudeOf(order)), fabs(x));
  return order % 2 && (order < 0) != (x < 0) ? -value : value;
}

double besselY(int order, double x) {
  double value = recurUpwards(y0(x), y1(x), int64_t(magnitudeOf(order)), x);
  return order % 2 && order < 0 ? -value : value;
}

} // namespace

extern "C" {

double GPU_ROUTINE(jn)(const Context &, int order, double x) { return besselJ(order, x); }
double GPU_ROUTINE(yn)(const Context &, int order, double x) { return besselY(order, x); }
float GPU_ROUTINE(jnf)(const Context &, int order, float x) { return float(besselJ(order, x)); }
float GPU_ROUTINE(ynf)(const Context &, int order, float x) { return float(besselY(order, x)); }

} // extern "C"
} // namespace ompjit::device
