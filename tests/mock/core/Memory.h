// Device memory and pinned host memory, in one address space for all GPUs.
#pragma once

#include "tests/mock/core/Support.h"

#include <map>

namespace ompjit::mock {

struct ShadowWord;

/// Device addresses are ones that no host can map, so the host faults on them as it does with a
/// real GPU. None is used twice, and a gap follows each allocation. Fresh memory holds garbage.
class Memory {
public:
  /// An allocation's device is a GPU's number, or one of these.
  static constexpr int pinned = -1, ofModule = -2;

  struct Allocation {
    uint64_t start = 0, bytes = 0;
    uint8_t *data = nullptr;      ///< Where the mock keeps its bytes.
    ShadowWord *shadow = nullptr; ///< For each four bytes, if races are checked.
    int device = ofModule;

    bool holds(uint64_t address, uint64_t size) const {
      return address - start < bytes && size <= bytes - (address - start);
    }
    uint8_t *at(uint64_t address) const { return data + (address - start); }
  };

  /// Allocations lie in [heapStart, heapEnd). An interpreter may use the addresses from `heapEnd`
  /// on for its windows on other spaces; those below 2^48 are 2^45 bytes.
  static constexpr uint64_t heapStart = uint64_t(4) << 45, heapEnd = uint64_t(7) << 45;

  /// Returns an address that is a multiple of 256, or of 4096 if `bytes` is at least that.
  uint64_t allocate(uint64_t bytes, int device = ofModule);
  void free(uint64_t start);

  /// The allocation that holds all of these bytes, or null.
  const Allocation *find(uint64_t address, uint64_t size) const;
  /// The storage of these bytes. Throws unless one allocation holds them.
  uint8_t *bytesAt(uint64_t address, uint64_t size) const;
  /// Says where a bad address lies.
  std::string describe(uint64_t address) const;
  const std::map<uint64_t, Allocation> &all() const { return allocations; }

  /// Makes later device addresses those of their storage, for tests whose kernels are C++.
  bool isInPlace = false;

private:
  uint64_t top = heapStart;
  std::map<uint64_t, Allocation> allocations;
};

Memory &memory();

} // namespace ompjit::mock
