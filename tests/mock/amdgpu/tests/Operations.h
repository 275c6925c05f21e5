// Every operator and builtin of C++ on every type, for the host and the GPU alike. The GPU runs
// them on values that differ between lanes and on uniform ones, which go to the scalar ALU.
#pragma once

#include "tests/mock/testing/Formulas.h"

namespace operations {

using formulas::Int64;
using formulas::Uint64;
using Half = _Float16;
template <typename T>
using Two = T __attribute__((ext_vector_type(2)));

constexpr int mostResults = 128;

template <typename T>
DEVICE bool isNan(T value) {
  return __builtin_isnan(double(value));
}

template <typename T>
DEVICE T fromBits(Uint64 bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

/// Writes the bits of each value. NaNs all count as one.
struct Results {
  template <typename T>
  DEVICE void add(T value) {
    Uint64 bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    *next++ = isNan(value) ? ~0UL : bits;
  }
  template <typename T>
  DEVICE void add(Two<T> values) {
    add(T(values.x));
    add(T(values.y));
  }
  template <typename... T>
  DEVICE void operator()(T... values) {
    (add(values), ...);
  }
  Uint64 *next;
};

#define EACH(name, ...) __builtin_elementwise_##name(__VA_ARGS__)

/// `U` is the unsigned `T`. Signed overflow wraps: both sides are compiled with -fwrapv.
template <typename T, typename U = T>
DEVICE void integers(const Uint64 *in, Results results) {
  constexpr int width = 8 * sizeof(T);
  T a = T(in[0]), b = T(in[1]), c = T(in[2]), divisor = b == 0 || b == T(-1) ? 3 : b;
  int by = U(c) % width;
  results(T(a + b), T(a - b), T(a * b), T(a * b + c), T(a + b + c), T(a / divisor), T(a % divisor),
          T(a / 7), T(a % 1000), T(a + 0x7123), T(a * -0x1234), T((a ^ b) + c), T((a << 3) + b),
          T((a + b) << 2), T(a < b ? b - a : a - b), T(a < 0 ? -a : a), T(a + (b < c)),
          T(a - (b == c)), T(__int128_t(a) * b >> width), Int64(a) * b + Int64(in[2]),
          int(a) % 4096 * (int(b) >> 9) + int(c));
  results(T(~a), T(a & b), T(a | b | c), T(a ^ b), T(~(a ^ b)), T(a & ~b), T(a | ~b), T(~(a & b)),
          T(~(a | b)), T((a & b) | c), T((a & b) | (~a & c)), T(U(a) << by), T(a >> by),
          T(a >> 3 & 15), T(T(a << 2) >> 5), T(U(a) >> by & ((U(1) << U(b) % width) - 1)),
          T(a | U(1) << (width - 2)), T(a & ~(U(1) << 6)), T(((U(1) << by) - 1) << U(b) % width),
          T((a & 0xff) | (b >> 4 & 0xff00)), T((a >> 8 & 0xff) + static_cast<signed char>(b)));
  results(a < b, a <= b, a == b, a != b, a > 0x55, a >= T(-0x4321), (a >> by & 1) ? b : c,
          EACH(min, a, b), EACH(max, EACH(max, a, b), c), EACH(min, EACH(max, a, T(3)), T(99)),
          EACH(add_sat, a, b), EACH(sub_sat, a, b), EACH(bitreverse, a), EACH(fshl, a, b, c),
          EACH(fshr, a, a, c), __builtin_bswap64(a), __builtin_popcountg(U(a)),
          __builtin_clzg(U(a), -1), __builtin_ctzg(U(a), width), __builtin_clrsbl(a), float(a),
          double(a), Half(float(short(a))), float(a >> 8 & 0xff));
  T unused;
  results(__builtin_add_overflow(a, b, &unused), __builtin_sub_overflow(a, b, &unused),
          __builtin_mul_overflow(a, b, &unused));
  Two<T> x = {a, b}, y = {c, a};
  results(x + y, x.yx - y, x * y + x.xx, x + T(7), x * T(-2), x >> (y & 7), x << (y & 7),
          EACH(min, x, y), EACH(max, x, y.yx), EACH(add_sat, x, y), EACH(sub_sat, x, y));
}

template <typename Integer, typename T>
DEVICE Integer truncated(T value) {
  constexpr double limit = double(Uint64(1) << (8 * sizeof(Integer) - 1));
  return value > (Integer(-1) < 0 ? -limit : 0) && value < limit ? Integer(value) : 0;
}

template <typename T>
DEVICE void reals(const Uint64 *in, Results results) {
  T a = fromBits<T>(in[0]), b = fromBits<T>(in[1]), c = fromBits<T>(in[2]);
  // The minimum of two zeros, or of a signalling NaN, is left open.
  T p = !isNan(a) && a != 0 ? a : 3, q = !isNan(b) ? b : 5, r = !isNan(c) && c != 0 ? c : 7;
  // The host rounds a fused operation on halves twice.
  if constexpr (sizeof(T) > 2)
    results(EACH(fma, a, b, c), EACH(fma, -a, T(1.5), EACH(abs, c)), EACH(fma, a, b, T(1.25)),
            EACH(fma, Two<T>{a, b}, -Two<T>{c, a}, Two<T>{b, b}));
  results(T(a + b), T(a - b), T(a * b), T(a / b), T(1 / a), T(a / 3), T(-a * EACH(abs, b)),
          T(a + T(0.5)), T(a * -4), T(a * T(100)), EACH(sqrt, a), EACH(floor, a), EACH(ceil, a),
          EACH(trunc, a), EACH(round, a), EACH(roundeven, a), EACH(copysign, a, b),
          EACH(minnum, p, q), EACH(maxnum, EACH(maxnum, p, q), r),
          EACH(minnum, EACH(maxnum, p, T(0)), T(1)), EACH(minnum, EACH(maxnum, p, T(2)), T(4)),
          a < b ? -a : EACH(abs, c));
  results(a<b, a <= b, a == b, a != b, a> b, a >= b, !(a < b), !(a <= b), !(a > b), !(a >= b),
          a < b || a > b, __builtin_isunordered(a, b), __builtin_isinf(a) != 0,
          __builtin_isnormal(a), __builtin_issubnormal(a), __builtin_issignaling(a));
  results(float(a), double(a), Half(float(a)), truncated<short>(a), truncated<int>(a),
          truncated<unsigned>(a), truncated<Int64>(a), truncated<Uint64>(a),
          __builtin_fmaf(float(a), float(b), float(in[2] % 99)));
  int exponent = 0, by = int(in[2] % 600) - 300;
  if constexpr (sizeof(T) == 4)
    results(__builtin_ldexpf(a, by), __builtin_frexpf(a, &exponent));
  if constexpr (sizeof(T) == 8)
    results(__builtin_ldexp(a, 4 * by), __builtin_frexp(a, &exponent));
  results(__builtin_isfinite(a) ? exponent : 0);
  Two<T> x = {a, b}, y = {c, a};
  results(x + y, x.yx - y, x * y.xx, x + T(1), x * Two<T>{2, -1}, -x * y);
}

/// Divides an input by each of many others. The test's inputs cover the range of exponents.
template <typename T>
DEVICE void quotients(const Uint64 *in, Results results) {
  for (int k = 0; k < mostResults; ++k)
    results(fromBits<T>(in[0]) / fromBits<T>(in[k + 1]));
}

/// Arrays that are indexed at run time, in registers and in scratch, and unaligned accesses.
DEVICE inline void arrays(const Uint64 *in, Results results) {
  using Many = int __attribute__((ext_vector_type(32)));
  Many many;
  unsigned char bytes[96];
  for (int k = 0; k < 32; ++k)
    many[k] = int(in[k] >> 7);
  for (int k = 0; k < 96; ++k)
    bytes[k] = in[k % 5] >> k % 57;
  many[in[0] % 32] = 77;
  __builtin_memcpy(bytes + in[1] % 80, in, 16);
  Uint64 unaligned;
  __builtin_memcpy(&unaligned, bytes + in[2] % 88, 8);
  results(many[in[1] % 32], many[in[2] % 32], unaligned,
          static_cast<signed char>(bytes[in[3] % 96]));
}

// clang-format off
#define OPERATIONS(X)                                                                              \
  X(i8, (integers<signed char, unsigned char>), 0) X(u8, integers<unsigned char>, 0)               \
  X(i16, (integers<short, unsigned short>), 0) X(u16, integers<unsigned short>, 0)                 \
  X(i32, (integers<int, unsigned>), 0) X(u32, integers<unsigned>, 0)                               \
  X(i64, (integers<long, unsigned long>), 0) X(u64, integers<unsigned long>, 0)                    \
  X(f16, reals<_Float16>, 16) X(f32, reals<float>, 32) X(f64, reals<double>, 64)                   \
  X(divide32, quotients<float>, 32) X(divide64, quotients<double>, 64) X(indexing, arrays, 0)
// clang-format on

} // namespace operations
