// Hand-written peers of first/kernels.F90, on the data of first/driver.F90.

#include "Kernels.cuh"

#include <numeric>

constexpr int length = 200000, side = 500, order = 250;

__global__ void triad(double *__restrict__ a, const double *__restrict__ b,
                      const double *__restrict__ c, double scale, int n) {
  if (int i = threadNumber(); i < n)
    a[i] = b[i] + scale * c[i];
}

__global__ void expLog(double *__restrict__ a, const double *__restrict__ b, int n) {
  if (int i = threadNumber(); i < n)
    a[i] = exp(-b[i]) * log(b[i] + 2);
}

__global__ void firFilter(const double *__restrict__ x, const double *__restrict__ taps,
                          double *__restrict__ y, int width, int n) {
  int i = threadNumber();
  if (i >= n - width)
    return;
  double sum = 0;
  for (int k = 0; k < width; ++k)
    sum += taps[k] * x[i + k + 1];
  y[i] = sum;
}

__global__ void columnNorms(const double *__restrict__ u, double *__restrict__ norms, int n) {
  const double *mine = u + blockIdx.x * n;
  double sum = 0;
  for (int i = threadIdx.x; i < n; i += blockThreads)
    sum += mine[i] * mine[i];
  if (sum = sumOfBlock(sum); threadIdx.x == 0)
    norms[blockIdx.x] = sqrt(sum);
}

template <typename T>
std::vector<T> residues(int count, int factor, int period) {
  std::vector<T> values(count);
  for (int i = 0; i < count; ++i)
    values[i] = T((i + 1) * factor % period) / period;
  return values;
}

int main(int count, char **words) {
  const Harness harness(count, words);
  std::vector<float> factor = residues<float>(order * order, 3, 31), transposed(order * order);
  for (int at = 0; at < order * order; ++at)
    transposed[at] = factor[at % order * order + at / order];
  DeviceArray<float> x(factor), y(transposed), z(order * order);
  DeviceArray<double> a(length), b(residues<double>(length, 7, 101)),
      c(residues<double>(length, 13, 97)), u(residues<double>(side * side, 11, 89)), v(side * side),
      total(1);
  auto sum = [](const auto &values) { return std::accumulate(values.begin(), values.end(), 0.0); };
  auto time = [&](const char *name, const auto &output, auto launch) {
    output.clear();
    harness.time(name, launch, [&] { return sum(output.fetch()); });
  };

  const int blocks = blocksFor(length);
  time("triad", a, [&] { triad<<<blocks, blockThreads>>>(a, b, c, 3, length); });
  harness.reduce(
      "dot", total, [&] { dot<<<residentBlocks(length), blockThreads>>>(b, c, length, total); },
      sum);
  time("jacobi", v, [&] { jacobi<<<over(side), tileBlock>>>(u, v, side); });
  time("matrix_product", z,
       [&] { matrixProduct<float><<<over(order), tileBlock>>>(x, y, z, order); });
  time("exp_log", a, [&] { expLog<<<blocks, blockThreads>>>(a, b, length); });
  time("fir_filter", a, [&] { firFilter<<<blocks, blockThreads>>>(b, c, a, 9, length); });
  time("column_norms", a, [&] { columnNorms<<<side, blockThreads>>>(u, a, side); });
}
