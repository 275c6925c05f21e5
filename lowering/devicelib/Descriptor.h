// Flang's array descriptors, and walks over their elements.
#pragma once

#include "lowering/devicelib/Context.h"

#include <flang/ISO_Fortran_binding.h>

namespace ompjit::device {

constexpr int maxRank = CFI_MAX_RANK;

struct DerivedType;

struct Dimension {
  int64_t lower, extent, stride;
};

/// Only as long as its rank and addendum need, so it is never copied as a whole.
struct Descriptor {
  char *base;
  uint64_t elementBytes;
  int32_t version;
  uint8_t rank;
  int8_t type;
  uint8_t attribute;
  uint8_t
      extra; ///< Its lowest bit says that the address of a `DerivedType` follows the dimensions.
  Dimension dim[maxRank];
  char roomForAddendum[16];

  int64_t count() const {
    int64_t count = 1;
    for (int d = 0; d < rank; ++d)
      count *= dim[d].extent;
    return count;
  }

  /// The element at `index` in array element order. Dividing is slower than keeping subscripts,
  /// but an array of those would put a kernel's variables in memory.
  char *at(int64_t index) const {
    char *element = base;
    for (int d = 0; d + 1 < rank; ++d) {
      element += index % dim[d].extent * dim[d].stride;
      index /= dim[d].extent;
    }
    return rank ? element + index * dim[rank - 1].stride : element;
  }

  bool isContiguous() const {
    int64_t expected = int64_t(elementBytes);
    bool contiguous = true;
    for (int d = 0; d < rank; ++d) {
      contiguous &= dim[d].extent == 1 || dim[d].stride == expected;
      expected *= dim[d].extent;
    }
    return contiguous || expected == 0;
  }

  bool hasAddendum() const { return extra & 1; }
  const DerivedType *derivedType() const {
    return hasAddendum() ? *reinterpret_cast<const DerivedType *const *>(dim + rank) : nullptr;
  }
  void setDerivedType(const DerivedType *derived) {
    *reinterpret_cast<const DerivedType **>(dim + rank) = derived;
  }
  size_t sizeInBytes() const {
    return offsetof(Descriptor, dim) + rank * sizeof(Dimension) + (hasAddendum() ? 8 : 0);
  }
};

} // namespace ompjit::device
