// Hand-written peers of suite/grids.F90.

#include "Kernels.cuh"

__global__ void heat(const double *__restrict__ u, double *__restrict__ v, int n) {
  int at = ((blockIdx.z + 1) * n + row()) * n + column();
  if (isInterior(row(), n) && isInterior(column(), n))
    v[at] = 0.4 * u[at] +
            0.1 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n]);
}

__global__ void periodic(const double *__restrict__ u, double *__restrict__ v, int n) {
  int i = column(), j = row();
  if (i < n && j < n)
    v[j * n + i] = u[j * n + (i + 1 == n ? 0 : i + 1)] + u[j * n + (i ? i : n) - 1] +
                   u[((j ? j : n) - 1) * n + i] - 3 * u[j * n + i];
}

__global__ void residual(const double *__restrict__ u, double *__restrict__ v, int n,
                         double *largest) {
  double worst = 0;
  for (int j = 1 + blockIdx.x; j < n - 1; j += gridDim.x)
    for (int i = 1 + threadIdx.x; i < n - 1; i += blockThreads) {
      int at = j * n + i;
      v[at] = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
      worst = fmax(worst, fabs(v[at] - u[at]));
    }
  raiseToLargest(worst, largest);
}

__global__ void transpose(const double *__restrict__ u, double *__restrict__ v, int n) {
  __shared__ double staged[tile][tile + 1];
  int left = blockIdx.x * tile, top = blockIdx.y * tile, x = threadIdx.x;
  for (int y = threadIdx.y; y < tile; y += tileRows)
    if (left + x < n && top + y < n)
      staged[y][x] = u[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < tile; y += tileRows)
    if (top + x < n && left + y < n)
      v[(left + y) * n + top + x] = staged[x][y];
}

__global__ void convolve(const float *__restrict__ image, const float *__restrict__ weights,
                         float *__restrict__ blurred, int n, int radius) {
  if (!isInterior(row(), n, radius) || !isInterior(column(), n, radius))
    return;
  float sum = 0;
  for (int q = -radius; q <= radius; ++q)
    for (int p = -radius; p <= radius; ++p)
      sum += *weights++ * image[(row() + q) * n + column() + p];
  blurred[row() * n + column()] = sum;
}

__global__ void teamScratch(const double *__restrict__ u, double *__restrict__ v) {
  __shared__ double flux[65];
  const double *mine = u + 65 * blockIdx.x;
  for (int i = threadIdx.x; i < 65; i += 64)
    flux[i] = mine[i] * mine[i] / 2;
  __syncthreads();
  v[threadNumber()] = mine[threadIdx.x] - 0.1 * (flux[threadIdx.x + 1] - flux[threadIdx.x]);
}

__global__ void mandelbrot(int *counts, int n) {
  if (row() >= n || column() >= n)
    return;
  double x = 0, y = 0, re = 2.5 * (column() + 1) / n - 2.01, im = 2.5 * (row() + 1) / n - 1.26;
  int steps = 0;
  for (; x * x + y * y <= 4 && steps < 50; ++steps) {
    double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  counts[row() * n + column()] = steps;
}

int main(int count, char **words) {
  const Harness harness(count, words);
  const int n = harness.side, edge = harness.edge, lines = harness.elements / 65,
            pixels = std::min(n, 1000);

  DeviceArray<double> u(noise(std::max({n * n, edge * edge * edge, 65 * lines}), 1));
  DeviceArray<double> square(n * n), cube(edge * edge * edge), columns(64 * lines);
  harness.time("jacobi_2d", square, [&] { jacobi<<<over(n), tileBlock>>>(u, square, n); });
  harness.time("heat_3d", cube, [&] { heat<<<over(edge, edge - 2), tileBlock>>>(u, cube, edge); });
  harness.time("periodic", square, [&] { periodic<<<over(n), tileBlock>>>(u, square, n); });
  DeviceArray<double> worst(1);
  square.clear();
  harness.reduce(
      "residual", worst,
      [&] { residual<<<residentBlocks(n * n), blockThreads>>>(u, square, n, worst); },
      [&](const auto &largest) { return square.digest() * largest[0]; });
  harness.time("transposition", square,
               [&] { transpose<<<dim3(over(n).x, over(n).x), tileBlock>>>(u, square, n); });
  harness.time("team_scratch", columns, [&] { teamScratch<<<lines, 64>>>(u, columns); });

  DeviceArray<float> image(noise<float>(n * n, 1)), weights(noise<float>(25, 2)), blurred(n * n);
  harness.time("convolution", blurred,
               [&] { convolve<<<over(n), tileBlock>>>(image, weights, blurred, n, 2); });
  DeviceArray<int> counts(pixels * pixels);
  harness.time("mandelbrot", counts,
               [&] { mandelbrot<<<over(pixels), tileBlock>>>(counts, pixels); });
}
