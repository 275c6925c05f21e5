// Hand-written peers of suite/procedures.F90. Small arguments travel by value, and what a block
// shares lies in shared memory.

#include "Kernels.cuh"

constexpr int levels = 32, points = 8, elementSize = points * points * points;

__device__ void solveTridiagonal(const double *lower, double *diagonal, const double *upper,
                                 double *values, int n) {
  for (int k = 1; k < n; ++k) {
    double factor = lower[k] / diagonal[k - 1];
    diagonal[k] -= factor * upper[k - 1];
    values[k] -= factor * values[k - 1];
  }
  values[n - 1] /= diagonal[n - 1];
  for (int k = n - 2; k >= 0; --k)
    values[k] = (values[k] - upper[k] * values[k + 1]) / diagonal[k];
}

__global__ void columnPhysics(double *__restrict__ next, const double *__restrict__ heat,
                              const double *__restrict__ mixing, int columns) {
  int i = threadNumber();
  if (i >= columns)
    return;
  double lower[levels], diagonal[levels], upper[levels], values[levels];
  for (int k = 0; k < levels; ++k) {
    lower[k] = -mixing[k * columns + i];
    upper[k] = 0.5 * lower[k];
    diagonal[k] = 1 - lower[k] - upper[k];
    values[k] = heat[k * columns + i];
  }
  solveTridiagonal(lower, diagonal, upper, values, levels);
  for (int k = 0; k < levels; ++k)
    next[k * columns + i] = values[k];
}

__device__ void physicalFlux(const double *state, double *flux) {
  double speed = state[1] / (1 + state[0]), pressure = 0.4 * (state[4] - 0.5 * speed * state[1]);
  for (int k = 0; k < 5; ++k)
    flux[k] = speed * state[k];
  flux[1] += pressure;
  flux[4] += pressure * speed;
}

__global__ void eulerFlux(double *__restrict__ flux, const double *__restrict__ state, int faces) {
  int i = threadNumber();
  if (i >= faces)
    return;
  double left[5], right[5], ofLeft[5], ofRight[5];
  for (int k = 0; k < 5; ++k) {
    left[k] = state[k * (faces + 1) + i];
    right[k] = state[k * (faces + 1) + i + 1];
  }
  physicalFlux(left, ofLeft);
  physicalFlux(right, ofRight);
  for (int k = 0; k < 5; ++k)
    flux[k * faces + i] = 0.5 * (ofLeft[k] + ofRight[k]) - (right[k] - left[k]);
}

__global__ void stress(double *__restrict__ sigma, const double *__restrict__ deformation,
                       int count) {
  int i = threadNumber();
  if (i >= count)
    return;
  double f[9], b[9] = {};
  for (int at = 0; at < 9; ++at)
    f[at] = deformation[at * count + i];
  for (int at = 0; at < 9; ++at)
    for (int k = 0; k < 3; ++k)
      b[at] += f[3 * k + at % 3] * f[3 * k + at / 3];
  double mean = (b[0] + b[4] + b[8]) / 3;
  for (int at = 0; at < 9; ++at)
    sigma[at * count + i] = 80 * (at % 4 ? b[at] : b[at] - mean);
}

struct Coefficients {
  double of[6];
};

__global__ void polynomial(double *__restrict__ a, const double *__restrict__ b,
                           Coefficients coefficients, int n) {
  int i = threadNumber();
  if (i >= n)
    return;
  double total = coefficients.of[5];
  for (int k = 4; k >= 0; --k)
    total = total * b[i] + coefficients.of[k];
  a[i] = total;
}

struct Gas {
  double gamma, stiffness;
};
struct alignas(16) Cell {
  double density, energy, pressure, soundSpeed;
};

__global__ void gasState(Cell *cells, Gas material, int n) {
  int i = threadNumber();
  if (i >= n)
    return;
  Cell &one = cells[i];
  one.pressure = (material.gamma - 1) * one.density * one.energy + material.stiffness;
  one.soundSpeed = sqrt(material.gamma * one.pressure / one.density);
}

struct Ion {
  double x, y, charge;
};

__global__ void deposit(double *nodes, const Ion *__restrict__ ions, int n, int count) {
  int p = threadNumber();
  if (p >= count)
    return;
  Ion ion = ions[p];
  double x = ion.x * n, y = ion.y * n;
  int i = int(x), j = int(y);
  x -= i;
  y -= j;
  double *below = nodes + j * (n + 1) + i, *above = below + n + 1;
  atomicAdd(below, -ion.charge * (1 - x) * (1 - y));
  atomicAdd(below + 1, -ion.charge * x * (1 - y));
  atomicAdd(above, -ion.charge * (1 - x) * y);
  atomicAdd(above + 1, -ion.charge * x * y);
}

__global__ void advection(const double *__restrict__ density, const double *__restrict__ speed,
                          double *__restrict__ next, int n) {
  int i = column(), j = row(), at = j * n + i;
  if (i < 1 || j < 1 || i >= n || j >= n)
    return;
  double along = speed[at] * (density[at] - density[at - 1]);
  double across = speed[at - n] * (density[at] - density[at - n]);
  next[at] = density[at] - 0.1 * (along + across);
}

/// The times are positive, so the least is found as the largest reciprocal.
__global__ void stableStep(const double *__restrict__ depth, const double *__restrict__ speed,
                           int n, double *rate) {
  double step = 1e300;
  for (int j = 1 + blockIdx.x; j < n - 1; j += gridDim.x)
    for (int i = 1 + threadIdx.x; i < n - 1; i += blockThreads)
      step = fmin(step, 0.5 / (fabs(speed[j * n + i]) + sqrt(9.81 * depth[j * n + i])));
  raiseToLargest(1 / step, rate);
}

/// A thread for each point of one face, which goes through the element.
__global__ void spectralElement(double *__restrict__ change, const double *__restrict__ u,
                                const double *__restrict__ derivative) {
  __shared__ double own[points][points][points];
  int i = threadIdx.x, j = threadIdx.y, first = blockIdx.x * elementSize + j * points + i;
  for (int k = 0; k < points; ++k)
    own[k][j][i] = u[first + k * points * points];
  __syncthreads();
  for (int k = 0; k < points; ++k) {
    double total = 0;
    for (int l = 0; l < points; ++l)
      total = total + derivative[l * points + i] * own[k][j][l] +
              derivative[l * points + j] * own[k][l][i] + derivative[l * points + k] * own[l][j][i];
    change[first + k * points * points] = total;
  }
}

__global__ void normalise(double *__restrict__ a, const double *__restrict__ b, int n) {
  __shared__ double factor;
  int start = blockIdx.x * n;
  double squares = 0;
  for (int i = threadIdx.x; i < n; i += blockThreads)
    squares += b[start + i] * b[start + i];
  if (squares = sumOfBlock(squares); threadIdx.x == 0)
    factor = 1 / sqrt(squares);
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockThreads)
    a[start + i] = factor * b[start + i];
}

int main(int count, char **words) {
  const Harness harness(count, words);
  const int n = harness.elements, half = n / 2;
  const int order = harness.side - (harness.side * harness.side > n);
  const std::vector<double> first = noise(n, 1), second = noise(n, 2);
  DeviceArray<double> a(n), b(first), c(second), rate(1);

  const int columns = n / levels, faces = n / 5 - 1;
  harness.time("column_physics", a,
               [&] { columnPhysics<<<blocksFor(columns), blockThreads>>>(a, b, c, columns); });
  harness.time("euler_flux", a,
               [&] { eulerFlux<<<blocksFor(faces), blockThreads>>>(a, b, faces); });
  harness.time("stress", a, [&] { stress<<<blocksFor(n / 9), blockThreads>>>(a, b, n / 9); });
  Coefficients coefficients;
  std::copy_n(second.begin(), 6, coefficients.of);
  harness.time("polynomial", a,
               [&] { polynomial<<<blocksFor(n), blockThreads>>>(a, b, coefficients, n); });
  harness.reduce(
      "stable_step", rate,
      [&] { stableStep<<<residentBlocks(order * order), blockThreads>>>(b, c, order, rate); },
      [](const auto &largest) { return 1 / largest[0]; });
  harness.time("spectral_element", a,
               [&] { spectralElement<<<n / elementSize, dim3(points, points)>>>(a, b, c); });
  harness.time("normalise", a, [&] { normalise<<<order, blockThreads>>>(a, b, order); });

  std::vector<Cell> hostCells;
  std::vector<Ion> hostIons;
  for (int i = 0; i < half; ++i) {
    hostCells.push_back({first[i], second[i]});
    hostIons.push_back({first[i], second[i], 1.0 + (i + 1) % 3});
  }
  DeviceArray cells(hostCells);
  harness.time(
      "gas_state", [&] { gasState<<<blocksFor(half), blockThreads>>>(cells, {1.4, 0.5}, half); },
      [&] {
        std::vector<double> sums;
        for (const Cell &one : cells.fetch())
          sums.push_back(one.pressure + one.soundSpeed);
        return digest(sums);
      });

  const int intervals = harness.side / 4;
  DeviceArray ions(hostIons);
  DeviceArray<double> nodes((intervals + 1) * (intervals + 1));
  harness.time(
      "deposit", [&] { deposit<<<blocksFor(half), blockThreads>>>(nodes, ions, intervals, half); },
      [&] { return nodes.digest() / harness.launches; });
  harness.time("advection", a, [&] { advection<<<over(order), tileBlock>>>(b, c, a, order); });
}
