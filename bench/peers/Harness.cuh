// What suite/harness.f90 is to the Fortran kernels, for the hand-written CUDA ones.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

inline void check(cudaError_t status) {
  if (status == cudaSuccess)
    return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <typename T = double>
std::vector<T> noise(int64_t count, int64_t seed) {
  std::vector<T> values(count);
  for (int64_t i = 1; i <= count; ++i) {
    int64_t mixed = ((i + seed * 7919) * 40503) & 1048575;
    values[i - 1] = T((((mixed * mixed / 64 + i) & 65535) + 0.5) / 65536);
  }
  return values;
}

template <typename T>
double digest(const std::vector<T> &values) {
  double sum = 0;
  int64_t position = 0;
  for (T value : values)
    sum += std::abs(double(value)) * (1 + (++position & 15));
  return sum;
}

template <typename T>
class DeviceArray {
public:
  explicit DeviceArray(size_t count) : DeviceArray(std::vector<T>(count)) {}
  DeviceArray(const std::vector<T> &values) : count(values.size()) {
    check(cudaMalloc(&data, count * sizeof(T)));
    check(cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray &) = delete;
  ~DeviceArray() { cudaFree(data); }

  operator T *() const { return data; }
  void clear() const { check(cudaMemsetAsync(data, 0, count * sizeof(T))); }
  std::vector<T> fetch() const {
    std::vector<T> values(count);
    check(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  double digest() const { return ::digest(fetch()); }

private:
  T *data = nullptr;
  size_t count;
};

struct Harness {
  Harness(int count, char **words)
      : only(count > 2 ? words[2] : ""), launches(count > 3 ? std::atoi(words[3]) : 40),
        seconds(count > 4 ? std::atof(words[4]) : 0) {
    const std::map<std::string, int> sizes{{"tiny", 1024},
                                           {"cache", 32768},
                                           {"odd", 200003},
                                           {"large", 1048576},
                                           {"memory", 16000000}};
    if (const char *gpu = std::getenv("OMP_DEFAULT_DEVICE"))
      check(cudaSetDevice(std::atoi(gpu)));
    elements = sizes.at(count > 1 ? words[1] : "memory");
    side = std::lround(std::sqrt(elements));
    edge = std::lround(std::cbrt(elements));
  }

  /// Times `launch` until the device is idle, as `omp_get_wtime` does around a target region.
  template <typename Launch, typename Checksum>
  void time(const char *name, Launch launch, Checksum checksum, double bytes = 0,
            double operations = 0) const {
    if (!only.empty() && only != name)
      return;
    std::chrono::duration<double, std::micro> best(1e30), spent(0);
    for (int repeat = 0; repeat < launches || spent < seconds; ++repeat) {
      auto began = std::chrono::steady_clock::now();
      launch();
      check(cudaGetLastError());
      check(cudaDeviceSynchronize());
      decltype(best) took = std::chrono::steady_clock::now() - began;
      best = std::min(best, took);
      if (repeat > 0)
        spent += took;
    }
    std::printf("%s %f %.14e %g %g %d\n", name, best.count(), double(checksum()), bytes, operations,
                elements);
  }

  /// The same for a kernel that fills `output`.
  template <typename T, typename Launch>
  void time(const char *name, const DeviceArray<T> &output, Launch launch) const {
    output.clear();
    time(name, launch, [&] { return output.digest(); });
  }

  /// The same for a kernel that reduces into `results`. Fortran's brings them back, so this does
  /// too.
  template <typename T, typename Launch, typename Checksum>
  void reduce(const char *name, const DeviceArray<T> &results, Launch launch,
              Checksum checksum) const {
    std::vector<T> values;
    time(
        name,
        [&] {
          results.clear();
          launch();
          values = results.fetch();
        },
        [&] { return checksum(values); });
  }

  std::string only;
  int launches;
  std::chrono::duration<double> seconds;
  int elements, side, edge;
};
