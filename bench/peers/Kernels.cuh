// The grids, folds and kernels that several of the CUDA peers use.
#pragma once

#include "Harness.cuh"

constexpr int blockThreads = 256;
inline int blocksFor(int64_t count, int each = blockThreads) { return (count + each - 1) / each; }
/// For a grid-stride loop: as many blocks as the GPU holds.
inline int residentBlocks(int64_t count) {
  static const int most = [] {
    int gpu = 0, units = 0, threads = 0;
    check(cudaGetDevice(&gpu));
    check(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, gpu));
    check(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, gpu));
    return units * (threads / blockThreads);
  }();
  return std::min(blocksFor(count), most);
}
__device__ inline int threadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int threadCount() { return gridDim.x * blockDim.x; }

constexpr int tile = 32, tileRows = 8;
const dim3 tileBlock(tile, tileRows);
inline dim3 over(int side, int depth = 1) {
  return dim3(blocksFor(side, tile), blocksFor(side, tileRows), depth);
}

__device__ inline int column() { return threadNumber(); }
__device__ inline int row() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ inline bool isInterior(int index, int n, int margin = 1) {
  return index >= margin && index < n - margin;
}

/// Every thread of a one-dimensional block calls this. Thread 0 gets the fold of their values.
template <typename Combine>
__device__ double foldBlock(double value, Combine combine) {
  __shared__ double warps[blockThreads / 32];
  for (int distance = 16; distance > 0; distance /= 2)
    value = combine(value, __shfl_down_sync(~0U, value, distance));
  __syncthreads();
  if (threadIdx.x % 32 == 0)
    warps[threadIdx.x / 32] = value;
  __syncthreads();
  for (int warp = 1; threadIdx.x == 0 && warp < blockThreads / 32; ++warp)
    value = combine(value, warps[warp]);
  return value;
}

__device__ inline double sumOfBlock(double value) {
  return foldBlock(value, [](double left, double right) { return left + right; });
}

__device__ inline void addToTotal(double value, double *total) {
  if (value = sumOfBlock(value); threadIdx.x == 0)
    atomicAdd(total, value);
}

/// Doubles that are not negative order as their bits do.
__device__ inline void raiseToLargest(double value, double *largest) {
  value = foldBlock(value, [](double left, double right) { return fmax(left, right); });
  if (threadIdx.x == 0)
    atomicMax(reinterpret_cast<long long *>(largest), __double_as_longlong(value));
}

__global__ void dot(const double *__restrict__ b, const double *__restrict__ c, int n,
                    double *total) {
  double sum = 0;
  for (int i = threadNumber(); i < n; i += threadCount())
    sum += b[i] * c[i];
  addToTotal(sum, total);
}

__global__ void jacobi(const double *__restrict__ u, double *__restrict__ v, int n) {
  if (int at = row() * n + column(); isInterior(row(), n) && isInterior(column(), n))
    v[at] = 0.25 * (u[at - 1] + u[at + 1] + u[at - n] + u[at + n]);
}

template <typename T>
__global__ void matrixProduct(const T *__restrict__ a, const T *__restrict__ b, T *__restrict__ c,
                              int n) {
  int i = column(), j = row();
  if (i >= n || j >= n)
    return;
  T sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[k * n + i] * b[j * n + k];
  c[j * n + i] = sum;
}
