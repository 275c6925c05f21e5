// Hand-written peers of suite/products.F90, with the same loops and the same work for a thread.

#include "Kernels.cuh"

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

/// A particle is its position, x and y, and its velocity, z and w.
__global__ void particlePush(const float4 *__restrict__ old, float4 *__restrict__ next, float dt,
                             int n) {
  int i = threadNumber();
  if (i >= n)
    return;
  float4 particle = old[i];
  particle.w -= 9.81F * dt;
  particle.x += particle.z * dt;
  particle.y += particle.w * dt;
  if (particle.y < 0) {
    particle.y = -particle.y;
    particle.w *= -0.9F;
  }
  next[i] = particle;
}

__device__ double2 operator*(double2 a, double2 b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

__global__ void complexPhase(const double2 *__restrict__ z, double2 *__restrict__ w, double2 factor,
                             int n) {
  if (int i = threadNumber(); i < n) {
    double2 product = factor * z[i] * z[i];
    w[i] = {product.x + z[i].x, product.y - z[i].y};
  }
}

/// Times a kernel that turns each of `count` records into another. `make` gives one from two random
/// numbers, and `reduce` gives the number by which one counts in the checksum.
template <typename Make, typename Launch, typename Reduce>
void timeRecords(const Harness &harness, const char *name, int count, Make make, Launch launch,
                 Reduce reduce) {
  std::vector<double> first = noise(count, 1), second = noise(count, 2);
  std::vector<decltype(make(0, 0))> records(count);
  std::transform(first.begin(), first.end(), second.begin(), records.begin(), make);
  DeviceArray from(records), to(records);
  harness.time(
      name, [&] { launch(from, to); },
      [&] {
        records = to.fetch();
        std::transform(records.begin(), records.end(), first.begin(), reduce);
        return digest(first);
      });
}

int main(int count, char **words) {
  const Harness harness(count, words);
  const int n = harness.side, order = std::min(n, 700), rows = harness.elements / 8;
  DeviceArray<double> a(noise(std::max(n * n, 8 * rows), 1)),
      x(noise(std::max(order * order, rows), 2));
  DeviceArray<double> c(order * order), y(n), force(3 * n), sparse(rows);
  harness.time("matrix_product", c,
               [&] { matrixProduct<double><<<over(order), tileBlock>>>(a, x, c, order); });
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

  const int half = harness.elements / 2;
  timeRecords(
      harness, "particle_push", half, [](float x, float y) { return float4{x, y, y, -x}; },
      [&](float4 *old, float4 *next) {
        particlePush<<<blocksFor(half), blockThreads>>>(old, next, 0.1F, half);
      },
      [](float4 particle) { return particle.x + particle.y + particle.w; });
  timeRecords(
      harness, "complex_phase", half, [](double x, double y) { return double2{x, y}; },
      [&](double2 *z, double2 *w) {
        complexPhase<<<blocksFor(half), blockThreads>>>(z, w, {0.6, 0.8}, half);
      },
      [](double2 w) { return w.x + 2 * w.y; });
}
