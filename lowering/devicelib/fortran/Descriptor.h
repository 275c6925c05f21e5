// Flang's array descriptors, and access to their elements.
#pragma once

#include "abi/Descriptor.h"
#include "lowering/devicelib/Context.h"

#include <flang/ISO_Fortran_binding.h>

/// Defines an entry point of the Fortran runtime. Many take a source file and line last, which
/// are of no use here.
#define FORTRAN_ROUTINE(name) GPU_ROUTINE(_FortranA##name)
/// The same for a CPU too, where a call of the runtime would cost a loop its lanes.
#define PURE_FORTRAN_ROUTINE(name) ROUTINE(_FortranA##name)

namespace ompjit::device {

constexpr int maxRank = CFI_MAX_RANK;

struct DerivedType;

using Dimension = abi::DescriptorDimension;

/// In memory it is only as long as its rank and addendum need.
struct Descriptor : abi::DescriptorHeader {
  Dimension dim[maxRank];
  char roomForAddendum[16];

  int64_t count() const {
    int64_t count = 1;
    for (int d = 0; d < rank; ++d)
      count *= dim[d].extent;
    return count;
  }

  /// The element at `index` in array element order; for a scalar, itself at any index. Dividing is
  /// slower than keeping subscripts, but an array of those would give every kernel a stack frame.
  char *at(int64_t index) const {
    char *element = base;
    for (int d = 0; d + 1 < rank; ++d) {
      element += index % dim[d].extent * dim[d].stride;
      index /= dim[d].extent;
    }
    return rank ? element + index * dim[rank - 1].stride : element;
  }

  template <typename T>
  T &as(int64_t index) const {
    return *reinterpret_cast<T *>(at(index));
  }

  /// An element of any kind of INTEGER or LOGICAL.
  int64_t integerAt(int64_t index) const;
  void setInteger(int64_t index, int64_t value) const;

  bool isContiguous(int dimensions = maxRank) const {
    auto expected = int64_t(elementBytes);
    bool contiguous = true;
    for (int d = 0; d < rank && d < dimensions; ++d) {
      contiguous &= dim[d].extent == 1 || dim[d].stride == expected;
      expected *= dim[d].extent;
    }
    return contiguous || expected == 0;
  }

  /// The bytes of one character, or 0 for any other type.
  int characterKind() const {
    return type == CFI_type_char       ? 1
           : type == CFI_type_char16_t ? 2
                                       : 4 * (type == CFI_type_char32_t);
  }

  const DerivedType *derivedType() const {
    return hasAddendum() ? *reinterpret_cast<const DerivedType *const *>(dim + rank) : nullptr;
  }
  void setDerivedType(const DerivedType *derived) {
    if (hasAddendum())
      *reinterpret_cast<const DerivedType **>(dim + rank) = derived;
  }

  /// Takes the element type of `other`. The rank must be final.
  void setTypeFrom(const Descriptor &other) {
    type = other.type;
    elementBytes = other.elementBytes;
    setDerivedType(other.derivedType());
  }

  /// Takes the rank and dimensions of `other`.
  void setShapeFrom(const Descriptor &other) {
    rank = other.rank;
    for (int d = 0; d < rank; ++d)
      dim[d] = other.dim[d];
  }

  /// Becomes a copy of `other`.
  void setFrom(const Descriptor &other) {
    base = other.base;
    version = other.version;
    attribute = other.attribute;
    extra = other.extra;
    setShapeFrom(other);
    setTypeFrom(other);
  }

  void setBounds(int d, int64_t lower, int64_t upper) {
    dim[d].lower = upper >= lower ? lower : 1;
    dim[d].extent = upper >= lower ? upper - lower + 1 : 0;
  }

  /// Sets the strides of a contiguous array, and gives its bytes.
  uint64_t pack() {
    uint64_t bytes = elementBytes;
    for (int d = 0; d < rank; ++d) {
      dim[d].stride = int64_t(bytes);
      bytes *= dim[d].extent;
    }
    return bytes;
  }

  /// Gives it contiguous, uninitialised elements on the heap.
  void allocate(const Context &context) {
    base = static_cast<char *>(device::allocate(context, pack()));
  }
};

/// Calls `action` with a reference to an integer of `bytes` bytes. Of a wider one, that is the low
/// half.
template <typename Action>
auto withInteger(void *address, uint64_t bytes, Action action) {
  if (bytes == 4)
    return action(*static_cast<int32_t *>(address));
  if (bytes == 1)
    return action(*static_cast<int8_t *>(address));
  if (bytes == 2)
    return action(*static_cast<int16_t *>(address));
  return action(*static_cast<int64_t *>(address));
}

inline void storeInteger(void *address, uint64_t bytes, int64_t value) {
  withInteger(address, bytes, [&](auto &integer) { integer = value; });
  if (bytes == 16)
    static_cast<int64_t *>(address)[1] = value >> 63;
}

inline int64_t Descriptor::integerAt(int64_t index) const {
  return withInteger(at(index), elementBytes, [](auto integer) { return int64_t(integer); });
}

inline void Descriptor::setInteger(int64_t index, int64_t value) const {
  storeInteger(at(index), elementBytes, value);
}

/// Copies one element of the type of `like`, in as few accesses as its alignment is known to allow.
inline void copyElement(char *to, const char *from, const Descriptor &like) {
  auto copyAs = [&]<typename Word>(Word) {
    for (uint64_t i = 0; i < like.elementBytes / sizeof(Word); ++i)
      reinterpret_cast<Word *>(to)[i] = reinterpret_cast<const Word *>(from)[i];
  };
  if (like.type == CFI_type_struct || like.characterKind() || like.elementBytes < 4)
    __builtin_memcpy(to, from, like.elementBytes);
  else if (like.elementBytes == 4 || like.type == CFI_type_float_Complex)
    copyAs(uint32_t());
  else
    copyAs(uint64_t());
}

/// Fills `bytes` with blanks of the character kind `kind`.
inline void fillBlanks(char *text, uint64_t bytes, int kind = 1) {
  for (uint64_t i = 0; i < bytes; ++i)
    text[i] = i % kind == 0 ? ' ' : 0;
}

/// The elements along one dimension of an array, or all of them, as indices in element order.
struct Line {
  int64_t first, step, count;

  static Line whole(const Descriptor &array) { return {0, 1, array.count()}; }

  /// The `number`th of the lines along the dimension `d`, which counts from 0.
  static Line along(const Descriptor &array, int d, int64_t number) {
    int64_t step = 1, count = array.dim[d].extent;
    for (int inner = 0; inner < d; ++inner)
      step *= array.dim[inner].extent;
    return {number % step + number / step * step * count, step, count};
  }

  int64_t operator[](int64_t position) const { return first + position * step; }
};

/// Checks a DIM= argument, and makes it count from 0.
inline int dimensionOf(const Context &context, int dim, int rank) {
  if (dim < 1 || dim > rank)
    fault(context, "DIM= is not a dimension of the array");
  return dim - 1;
}

} // namespace ompjit::device
