// Enough of the CUDA runtime to run a simple nvcc program on the mock driver, for comparing counts.
// docs/mock-drivers.md says how to link it.
#include "tests/mock/core/Kernel.h"

#include <cstring>
#include <map>
#include <utility>

using namespace ompjit::mock;

extern "C" {
int cuInit(unsigned);
int cuDevicePrimaryCtxRetain(void **, int);
int cuCtxSetCurrent(void *);
int cuDeviceGetAttribute(int *, int, int);
int cuGetErrorString(int, const char **);
int cuModuleLoadDataEx(void **, const char *, unsigned, int *, void **);
int cuModuleGetFunction(void **, void *, const char *);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   void *, void **, void **);
int cuStreamSynchronize(void *);
int cuMemAlloc_v2(void **, size_t);
int cuMemFree_v2(void *);
int cuMemHostAlloc(void **, size_t, unsigned);
int cuMemcpyHtoDAsync_v2(void *, const void *, size_t, void *);
int cuMemcpyDtoHAsync_v2(void *, const void *, size_t, void *);
int cuMemcpyDtoDAsync_v2(void *, const void *, size_t, void *);
}

namespace {

/// What nvcc registers. The images follow the header.
struct FatBinary {
  int magic, version;
  const struct Header {
    uint32_t magic;
    uint16_t version, headerBytes;
    uint64_t bytes;
  } *header;
};

struct Configuration {
  Dim3 grid, team;
  size_t shared;
  void *stream;
} configured;
int lastError = ok;

void *&kernelOf(const void *stub) {
  static std::map<const void *, void *> kernels;
  return kernels[stub];
}

int thenWait(int code) { return code == ok ? cuStreamSynchronize(nullptr) : code; }

} // namespace

#pragma GCC visibility push(default)
extern "C" {

void *__cudaRegisterFatBinary(const FatBinary *binary) {
  std::string_view images(reinterpret_cast<const char *>(binary->header + 1),
                          binary->header->bytes);
  size_t start = images.find("\n.version ");
  void *context = nullptr, *module = nullptr;
  setenv("OMPJIT_MOCK_VERSION", "13000", /*overwrite=*/0); // nvcc writes the newest PTX.
  if (start == std::string_view::npos)
    std::fputs("mock runtime: there is no plain PTX; build with 'nvcc --no-compress'\n", stderr);
  else if (cuInit(0) == ok && cuDevicePrimaryCtxRetain(&context, 0) == ok &&
           cuCtxSetCurrent(context) == ok &&
           cuModuleLoadDataEx(&module, &images[start], 0, nullptr, nullptr) == ok)
    return module;
  std::exit(EXIT_FAILURE);
}
void __cudaRegisterFatBinaryEnd(void *) {}
void __cudaUnregisterFatBinary(void *) {}
void __cudaRegisterFunction(void *module, const void *stub, char *, const char *name) {
  cuModuleGetFunction(&kernelOf(stub), module, name);
}
void __cudaRegisterVar() {}
char __cudaInitModule(void *) { return 1; }

int __cudaPushCallConfiguration(Dim3 grid, Dim3 team, size_t shared, void *stream) {
  configured = {grid, team, shared, stream};
  return ok;
}
int __cudaPopCallConfiguration(Dim3 *grid, Dim3 *team, size_t *shared, void **stream) {
  *grid = configured.grid;
  *team = configured.team;
  *shared = configured.shared;
  *stream = configured.stream;
  return ok;
}
int __cudaGetKernel(void **kernel, const void *stub) {
  *kernel = kernelOf(stub);
  return ok;
}
int __cudaLaunchKernel(void *kernel, Dim3 grid, Dim3 team, void **arguments, size_t shared,
                       void *stream) {
  return lastError = cuLaunchKernel(kernel, grid.x, grid.y, grid.z, team.x, team.y, team.z, shared,
                                    stream, arguments, nullptr);
}
/// Before CUDA 13, nvcc calls this instead of the two above.
int cudaLaunchKernel(const void *stub, Dim3 grid, Dim3 team, void **arguments, size_t shared,
                     void *stream) {
  return __cudaLaunchKernel(kernelOf(stub), grid, team, arguments, shared, stream);
}

int cudaSetDevice(int device) { return device == 0 ? ok : invalidDevice; }
int cudaGetDevice(int *device) {
  *device = 0;
  return ok;
}
int cudaDeviceGetAttribute(int *value, int which, int device) {
  return cuDeviceGetAttribute(value, which, device);
}
int cudaDeviceSynchronize() { return cuStreamSynchronize(nullptr); }
int cudaGetLastError() { return std::exchange(lastError, ok); }
const char *cudaGetErrorString(int code) {
  const char *text = nullptr;
  cuGetErrorString(code, &text);
  return text;
}

int cudaMalloc(void **address, size_t bytes) { return cuMemAlloc_v2(address, bytes); }
int cudaMallocHost(void **address, size_t bytes) { return cuMemHostAlloc(address, bytes, 0); }
int cudaFree(void *address) {
  cuStreamSynchronize(nullptr);
  return address ? cuMemFree_v2(address) : ok;
}

int cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *stream) {
  enum { hostToDevice = 1, deviceToHost, deviceToDevice };
  if (kind == hostToDevice)
    return cuMemcpyHtoDAsync_v2(to, from, bytes, stream);
  if (kind == deviceToHost)
    return cuMemcpyDtoHAsync_v2(to, from, bytes, stream);
  return kind == deviceToDevice ? cuMemcpyDtoDAsync_v2(to, from, bytes, stream) : notSupported;
}
int cudaMemcpy(void *to, const void *from, size_t bytes, int kind) {
  return thenWait(cudaMemcpyAsync(to, from, bytes, kind, nullptr));
}
int cudaMemsetAsync(void *to, int value, size_t bytes, void *stream) {
  return cuMemcpyHtoDAsync_v2(to, std::string(bytes, char(value)).data(), bytes, stream);
}
int cudaMemset(void *to, int value, size_t bytes) {
  return cudaMemsetAsync(to, value, bytes, nullptr);
}

} // extern "C"
#pragma GCC visibility pop
