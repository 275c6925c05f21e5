// Code that the host and the GPU both run, so that their results can be compared.
#pragma once

#if defined(__CUDA__) || defined(__HIP__)
#define DEVICE __attribute__((device))
#define MATH(name) __nv_##name
#else
#define DEVICE
#define MATH(name) __builtin_##name
#endif

namespace formulas {

using Int64 = long;
using Uint64 = unsigned long;
constexpr int mostResults = 32;

DEVICE const short table[] = {-3, 5, -700, 9};

struct Pair {
  double sum;
  signed char small[3];
};

DEVICE __attribute__((noinline)) inline int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
DEVICE __attribute__((noinline)) inline Pair twice(Pair pair, int i) {
  pair.small[i % 3] *= 2;
  pair.sum *= 2;
  return pair;
}
DEVICE __attribute__((noinline)) inline Pair negated(Pair pair, int i) {
  pair.small[i % 3] *= -1;
  return pair;
}

DEVICE inline int collatzSteps(int n) {
  int steps = 0;
  for (; n != 1; ++steps)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

DEVICE inline double byCase(int i, double x) {
  switch (i % 7) {
  case 0:
    return __builtin_floor(x);
  case 1:
    return __builtin_ceil(x);
  case 2:
    return __builtin_rint(3 * x);
  case 3:
    return __builtin_trunc(x);
  case 4:
    return __builtin_copysign(2, x);
  case 5:
    return __builtin_fmin(x, 0.5) / x;
  default:
    return __builtin_fma(x, x, 1e-9);
  }
}

/// Starts at a place that varies, so that the results pass through local memory.
template <int count>
DEVICE void store(const double (&results)[count], int i, double *out) {
  for (int k = 0; k < count; ++k)
    out[(k + i) % count] = results[(k + i) % count];
}

/// Results that agree to the last bit.
DEVICE inline void exact(double x, int i, double *out) {
  Uint64 hash = (i + 1) * 0x9e3779b97f4a7c15;
  auto mixed = Int64(hash);
  Pair pair = (i % 2 ? twice : negated)({x, {1, -2, 3}}, i);
  store({double(hash % 1000003),
         double(Int64(mixed / (i - 5000))),
         double(int(mixed) % 77),
         double(mixed >> i % 64),
         double(unsigned(hash) >> i % 32),
         double(Uint64(__uint128_t(hash) * hash / (hash | 9) >> 7)),
         double(Int64(__int128_t(mixed) * (i - 500) >> 40)),
         double(static_cast<signed char>(hash) * static_cast<unsigned short>(hash >> 9)),
         double(short(short(hash) / short(i + 1))),
         double(__builtin_popcountl(hash) + 100 * __builtin_clzl(hash >> i % 50 | 1)),
         double(__builtin_ctz(unsigned(hash) | 1U << 31)),
         double(__builtin_bitreverse32(hash) ^ __builtin_bswap32(hash)),
         double(__builtin_rotateleft64(hash, i) >> 11),
         double(Int64(x * 1e15)),
         double(int(float(x) * 1e3F)),
         double(unsigned(__builtin_fabs(x) * 4e8)),
         double(float(hash)),
         double(float(x) / float(i + 1)),
         double(_Float16(_Float16(float(x)) * _Float16(3))),
         __builtin_sqrt(__builtin_fabs(x)),
         byCase(i, x),
         double(table[i % 4]),
         double(fibonacci(i % 9)),
         pair.sum + pair.small[0] + pair.small[1] * pair.small[2],
         double(collatzSteps(i + 1))},
        i, out);
}

#if !(defined(__CUDA__) || defined(__HIP__)) || defined(HAS_LIBDEVICE)
#ifdef __CUDA__
extern "C" {
DEVICE float __nv_sinf(float), __nv_expf(float), __nv_logf(float), __nv_tanhf(float),
    __nv_erfcf(float), __nv_cbrtf(float), __nv_powf(float, float), __nv_atan2f(float, float);
DEVICE double __nv_sin(double), __nv_cos(double), __nv_exp(double), __nv_log(double),
    __nv_erf(double), __nv_tgamma(double), __nv_asinh(double), __nv_round(double),
    __nv_pow(double, double), __nv_fmod(double, double), __nv_hypot(double, double);
}
#endif

DEVICE inline void singleMath(double x, int i, double *out) {
  auto y = float(x);
  store({MATH(sinf)(y * 1e6F), MATH(expf)(y), MATH(logf)(y * y), MATH(powf)(y * y, 1.7F),
         MATH(tanhf)(y), MATH(atan2f)(y, 2), MATH(erfcf)(y), MATH(cbrtf)(y)},
        i, out);
}

DEVICE inline void doubleMath(double x, int i, double *out) {
  store({MATH(sin)(x), MATH(cos)(x * 1e12), MATH(exp)(x), MATH(log)(x * x), MATH(pow)(x * x, x),
         MATH(erf)(x), MATH(tgamma)(x), MATH(asinh)(x), MATH(fmod)(x * 1e9, 0.37),
         MATH(hypot)(x, 3), MATH(round)(x)},
        i, out);
}
#endif

} // namespace formulas
