// libomptarget's interface for compilers, as of LLVM 22. It has no installed header.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ompjit::devices::omptarget {

enum MapType : int64_t {
  mapTo = 0x1,
  mapFrom = 0x2,
  mapAlways = 0x4,
  mapDelete = 0x8,
  mapParameter = 0x20,
  mapLiteral = 0x100,
  mapImplicit = 0x200,
  mapHold = 0x2000,
  mapMemberOfFirst = int64_t(1) << 48,
};

struct OffloadEntry {
  uint64_t reserved = 0;
  uint16_t version = 1, kind = 1; ///< OpenMP
  uint32_t flags = 0;
  const void *id = nullptr; ///< Any address that is unique to the kernel.
  const char *name = nullptr;
  uint64_t size = 0, data = 0;
  void *auxiliary = nullptr;
};

struct DeviceImage {
  const char *begin, *end;
  OffloadEntry *firstEntry, *endEntry;
};

struct Descriptor {
  int32_t imageCount;
  DeviceImage *images;
  OffloadEntry *firstEntry, *endEntry;
};

struct KernelArguments {
  uint32_t version = 3, count = 0;
  void **bases = nullptr, **begins = nullptr;
  int64_t *sizes = nullptr, *types = nullptr;
  void **names = nullptr, **mappers = nullptr;
  uint64_t tripCount = 0, flags = 0;
  uint32_t teams[3] = {1, 1, 1}, threads[3] = {1, 1, 1};
  uint32_t dynamicMemory = 0;
};

/// Location, device, count, bases, begins, sizes, types, names and mappers.
using DataFunction = void(void *, int64_t, int32_t, void **, void **, int64_t *, int64_t *,
                          const char **, void **);

// clang-format off
#define OMPJIT_OMPTARGET_SYMBOLS(X)                                                                \
  X(init, __tgt_rtl_init, void())                                                                  \
  X(initDevices, __tgt_init_all_rtls, void())                                                      \
  X(registerLibrary, __tgt_register_lib, void(Descriptor *))                                       \
  X(dataBegin, __tgt_target_data_begin_mapper, DataFunction)                                       \
  X(dataEnd, __tgt_target_data_end_mapper, DataFunction)                                           \
  X(dataUpdate, __tgt_target_data_update_mapper, DataFunction)                                     \
  X(launch, __tgt_target_kernel,                                                                   \
    int(void *, int64_t, int32_t, int32_t, const void *, KernelArguments *))                       \
  X(deviceCount, omp_get_num_devices, int())                                                       \
  X(deviceUid, omp_get_uid_from_device, const char *(int))                                         \
  X(allocate, omp_target_alloc, void *(size_t, int))                                               \
  X(free, omp_target_free, void(void *, int))                                                      \
  X(copy, omp_target_memcpy, int(void *, const void *, size_t, size_t, size_t, int, int))          \
  X(mappedPointer, omp_get_mapped_ptr, void *(const void *, int))                                  \
  X(associate, omp_target_associate_ptr, int(const void *, const void *, size_t, size_t, int))     \
  X(disassociate, omp_target_disassociate_ptr, int(const void *, int))
// clang-format on

} // namespace ompjit::devices::omptarget
