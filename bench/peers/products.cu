// Hand-written peers of suite/products.f90, with the same loops and the same work for a thread.

#include "Harness.cuh"

__global__ void matrixProduct(const double *__restrict__ a, const double *__restrict__ b,
                              double *__restrict__ c, int n) {
  int i = threadNumber(), j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= n || j >= n)
    return;
  double sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[k * n + i] * b[j * n + k];
  c[j * n + i] = sum;
}

template <bool Transposed>
__global__ void matrixVector(const double *__restrict__ a, const double *__restrict__ x,
                             double *__restrict__ y, int n) {
  int i = threadNumber();
  if (i >= n)
    return;
  double sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[Transposed ? i * n + k : k * n + i] * x[k];
  y[i] = sum;
}

__global__ void sparseProduct(const int *__restrict__ starts, const int *__restrict__ columns,
                              const double *__restrict__ values, const double *__restrict__ x,
                              double *__restrict__ y, int n) {
  int i = threadNumber();
  if (i >= n)
    return;
  double sum = 0;
  for (int k = starts[i]; k < starts[i + 1]; ++k)
    sum += values[k] * x[columns[k]];
  y[i] = sum;
}

__global__ void nBody(const double *__restrict__ position, double *__restrict__ force, int n) {
  int i = threadNumber();
  if (i >= n)
    return;
  double sum[3] = {};
  for (int j = 0; j < n; ++j) {
    double d[3], squared = 0;
    for (int axis = 0; axis < 3; ++axis) {
      d[axis] = position[3 * j + axis] - position[3 * i + axis];
      squared += d[axis] * d[axis];
    }
    squared += 1e-3;
    for (int axis = 0; axis < 3; ++axis)
      sum[axis] += d[axis] / (squared * sqrt(squared));
  }
  for (int axis = 0; axis < 3; ++axis)
    force[3 * i + axis] = sum[axis];
}

int main(int count, char **words) {
  const Harness harness(count, words);
  const int n = harness.side, order = std::min(n, 700), rows = harness.elements / 8;
  DeviceArray<double> a(noise(std::max(n * n, 8 * rows), 1)),
      x(noise(std::max(order * order, rows), 2));
  DeviceArray<double> c(order * order), y(n), force(3 * n), sparse(rows);
  harness.time("matrix_product", c, [&] {
    matrixProduct<<<dim3(blocksFor(order, 32), blocksFor(order, 8)), dim3(32, 8)>>>(a, x, c, order);
  });
  harness.time("matrix_vector", y,
               [&] { matrixVector<false><<<blocksFor(n, 64), 64>>>(a, x, y, n); });
  harness.time("vector_matrix", y,
               [&] { matrixVector<true><<<blocksFor(n, 64), 64>>>(a, x, y, n); });
  harness.time("n_body", force, [&] { nBody<<<blocksFor(n, 64), 64>>>(a, force, n); });

  std::vector<int> rowStarts, columnNumbers;
  for (int i = 0; i <= rows; ++i)
    rowStarts.push_back(8 * i - (i % 5) * (i % 5) % 5);
  for (double value : noise(8 * rows, 1))
    columnNumbers.push_back(((columnNumbers.size() + 1) / 8 + int(200 * value)) % rows);
  DeviceArray<int> starts(rowStarts), columns(columnNumbers);
  harness.time("sparse_product", sparse, [&] {
    sparseProduct<<<blocksFor(rows), blockThreads>>>(starts, columns, a, x, sparse, rows);
  });
}
