// The most bytes and operations a second that the CPU gives, in the suite's output format.

#include <algorithm>
#include <cstdio>
#include <immintrin.h>
#include <omp.h>
#include <vector>

namespace {

#if defined(__AVX512F__)
using Vector = __m512d;
void stream(Vector &to, Vector value) { _mm512_stream_pd(reinterpret_cast<double *>(&to), value); }
#elif defined(__AVX__)
using Vector = __m256d;
void stream(Vector &to, Vector value) { _mm256_stream_pd(reinterpret_cast<double *>(&to), value); }
#else
using Vector = __m128d;
void stream(Vector &to, Vector value) { _mm_stream_pd(reinterpret_cast<double *>(&to), value); }
#endif

struct Line {
  Vector value;
};

constexpr long arrayBytes = 128'000'000, count = arrayBytes / sizeof(Vector);

/// Long enough for a core to reach its full clock rate, and to outlast a short busy spell.
constexpr double secondsEach = 0.3;

template <typename Work>
void report(const char *name, double bytes, double operations, Work work) {
  double best = 1e9, checksum = 0;
  for (double end = omp_get_wtime() + secondsEach; omp_get_wtime() < end;) {
    double began = omp_get_wtime();
    checksum = work();
    best = std::min(best, omp_get_wtime() - began);
  }
  std::printf("%s %f %g %g %g 0\n", name, best * 1e6, checksum, bytes, operations);
}

} // namespace

int main() {
  std::vector<Line> a(count), b(count), c(count);
  report("copy", 2 * arrayBytes, 0, [&] {
#pragma omp parallel for
    for (long i = 0; i < count; ++i)
      stream(a[i].value, b[i].value);
    return a[0].value[0];
  });
  report("triad", 3 * arrayBytes, 0, [&] {
#pragma omp parallel for
    for (long i = 0; i < count; ++i)
      stream(a[i].value, b[i].value + 3 * c[i].value);
    return a[0].value[0];
  });

  constexpr long chains = 12, steps = 50'000, lanes = sizeof(Vector) / sizeof(double);
  report("fma", 0, 2.0 * chains * steps * lanes * omp_get_max_threads(), [&] {
    double total = 0;
#pragma omp parallel reduction(+ : total)
    {
      Vector sums[chains];
      for (long chain = 0; chain < chains; ++chain)
        sums[chain] = a[chain].value;
      for (long step = 0; step < steps; ++step)
#pragma GCC unroll 12
        for (Vector &sum : sums)
          sum = sum * 0.5 + 1;
      for (const Vector &sum : sums)
        total += sum[0] + sum[lanes - 1];
    }
    return total;
  });
}
