// Hand-written peers of suite/streams.F90.

#include "Kernels.cuh"

template <typename Formula>
__global__ void elementwise(double *__restrict__ a, const double *__restrict__ b,
                            const double *__restrict__ c, int n) {
  if (int i = threadNumber(); i < n)
    a[i] = Formula()(b[i], c[i]);
}

struct Copy {
  __device__ double operator()(double b, double) const { return b; }
};
struct Mul {
  __device__ double operator()(double b, double) const { return 3 * b; }
};
struct Add {
  __device__ double operator()(double b, double c) const { return b + c; }
};
struct Triad {
  __device__ double operator()(double b, double c) const { return b + 3 * c; }
};
struct Limiter {
  __device__ double operator()(double b, double c) const {
    return b < 0.25 ? 0 : b < c ? 2 * b * c / (b + c) : sqrt(b - c);
  }
};
struct BlackScholes {
  __device__ double operator()(double b, double c) const {
    constexpr double rate = 0.02, volatility = 0.3, strike = 100;
    double spot = 50 + 100 * b, years = 0.25 + c, spread = volatility * sqrt(years);
    double d1 = (log(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
    return (spot * (1 + erf(d1 / M_SQRT2)) -
            strike * exp(-rate * years) * (1 + erf((d1 - spread) / M_SQRT2))) /
           2;
  }
};
struct BoxMuller {
  __device__ double operator()(double b, double c) const {
    return sqrt(-2 * log(b)) * cos(2 * M_PI * c);
  }
};

/// The values lie between 0 and 1, so the least is found as the largest distance from 1.
__global__ void minMax(const double *__restrict__ b, int n, double *extremes) {
  double low = 1, high = 0;
  for (int i = threadNumber(); i < n; i += threadCount()) {
    low = fmin(low, b[i]);
    high = fmax(high, b[i]);
  }
  raiseToLargest(1 - low, &extremes[0]);
  raiseToLargest(high, &extremes[1]);
}

__global__ void moments(const double *__restrict__ b, int n, double *totals) {
  double sums[4] = {};
  for (int i = threadNumber(); i < n; i += threadCount()) {
    double power = 1;
    for (double &sum : sums)
      sum += power *= b[i];
  }
  for (int k = 0; k < 4; ++k)
    addToTotal(sums[k], &totals[k]);
}

__global__ void histogram(const double *__restrict__ b, int n, int *counts) {
  __shared__ int own[blockThreads];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadNumber(); i < n; i += threadCount())
    atomicAdd(&own[int(b[i] * 256)], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

__global__ void diffuse(double *__restrict__ a, const double *__restrict__ b,
                        const double *__restrict__ c, int n, bool isFirst) {
  if (int i = threadNumber() + 1; i < n - 1)
    a[i] = isFirst ? c[i] : b[i] + 0.25 * (b[i - 1] - 2 * b[i] + b[i + 1]);
}

int main(int count, char **words) {
  const Harness harness(count, words);
  const int n = harness.elements, resident = residentBlocks(n);
  DeviceArray<double> a(n), b(noise(n, 1)), c(noise(n, 2));
  auto stream = [&](const char *name, auto formula) {
    harness.time(name, a, [&] {
      elementwise<decltype(formula)><<<blocksFor(n), blockThreads>>>(a, b, c, n);
    });
  };
  stream("copy", Copy());
  stream("mul", Mul());
  stream("add", Add());
  stream("triad", Triad());
  stream("limiter", Limiter());
  stream("black_scholes", BlackScholes());
  stream("box_muller", BoxMuller());

  DeviceArray<double> total(1), extremes(2), totals(4);
  DeviceArray<int> counts(256);
  harness.reduce(
      "dot", total, [&] { dot<<<resident, blockThreads>>>(b, c, n, total); },
      [](const auto &sum) { return sum[0]; });
  harness.reduce(
      "min_max", extremes, [&] { minMax<<<resident, blockThreads>>>(b, n, extremes); },
      [](const auto &found) { return found[1] + 1000 * (1 - found[0]); });
  harness.reduce(
      "array_reduction", totals, [&] { moments<<<resident, blockThreads>>>(b, n, totals); },
      digest<double>);
  harness.reduce(
      "histogram", counts, [&] { histogram<<<resident, blockThreads>>>(b, n, counts); },
      digest<int>);

  const int cells = std::min(n, 4000);
  DeviceArray<double> next(cells), last(cells);
  harness.time("time_steps", next, [&] {
    for (int step = 0; step < 100; ++step) {
      diffuse<<<blocksFor(cells), blockThreads>>>(next, last, b, cells, step == 0);
      elementwise<Copy><<<blocksFor(cells), blockThreads>>>(last, next, next, cells);
    }
  });
}
