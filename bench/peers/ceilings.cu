// The most bytes and operations a second that the GPU gives, in the suite's output format.

#include "Kernels.cuh"

constexpr int chains = 8, steps = 2000;

__global__ void multiplyAndAdd(double *values) {
  double sums[chains], total = 0;
  for (int chain = 0; chain < chains; ++chain)
    sums[chain] = values[threadNumber()] + chain;
  for (int step = 0; step < steps; ++step)
    for (double &sum : sums)
      sum = sum * 0.5 + 1;
  for (double sum : sums)
    total += sum;
  values[threadNumber()] = total;
}

int main(int count, char **words) {
  const Harness harness(count, words);
  const int n = harness.elements;
  DeviceArray<double> a(n), b(n);
  auto digest = [&] { return a.digest(); };
  harness.time(
      "copy", [&] { check(cudaMemcpyAsync(a, b, 8UL * n, cudaMemcpyDeviceToDevice)); }, digest,
      16.0 * n);
  harness.time(
      "fma", [&] { multiplyAndAdd<<<n / blockThreads, blockThreads>>>(a); }, digest, 0,
      2.0 * chains * steps * n);
}
