// The layout of Flang's array descriptor, which is Fortran's `CFI_cdesc_t`:
//
//   header | one dimension for each rank | the address of a type table, for derived types
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace ompjit::abi {

struct DescriptorDimension {
  int64_t lower, extent;
  int64_t stride; ///< In bytes.
};

struct DescriptorHeader {
  /// What `version` holds: Flang's `CFI_VERSION`.
  static constexpr int32_t currentVersion = 20240719;

  char *base;
  uint64_t elementBytes;
  int32_t version;
  uint8_t rank;
  int8_t type; ///< One of the `CFI_type_*` codes.
  uint8_t attribute;
  uint8_t extra;

  /// Whether the address of a type table follows the dimensions.
  bool hasAddendum() const { return extra & 1; }

  const DescriptorDimension *dimensions() const {
    return reinterpret_cast<const DescriptorDimension *>(this + 1);
  }
  DescriptorDimension *dimensions() { return reinterpret_cast<DescriptorDimension *>(this + 1); }
};

/// The same layout for code that generates accesses, or passes a descriptor word by word.
namespace descriptor {

/// The bits of each field of the header after `base`, in order.
constexpr unsigned integerFieldBits[] = {64, 32, 8, 8, 8, 8};
constexpr unsigned headerFields = 1 + sizeof integerFieldBits / sizeof *integerFieldBits;

constexpr unsigned wordBytes = sizeof(uint64_t);
constexpr unsigned elementBytesWord = offsetof(DescriptorHeader, elementBytes) / wordBytes;
/// Holds the version, rank, type and attribute, and so is never 0.
constexpr unsigned typeWord = offsetof(DescriptorHeader, version) / wordBytes;
constexpr unsigned headerWords = sizeof(DescriptorHeader) / wordBytes;

/// The words of one dimension.
enum DimensionWord : unsigned { Lower, Extent, Stride, dimensionWords };
static_assert(sizeof(DescriptorDimension) == size_t{dimensionWords} * wordBytes);

constexpr unsigned wordOf(unsigned dimension, DimensionWord word) {
  return headerWords + dimension * dimensionWords + word;
}

/// The length of a descriptor with no addendum, which is also where the addendum starts.
constexpr unsigned wordsOfRank(unsigned rank) { return wordOf(rank, Lower); }

} // namespace descriptor
} // namespace ompjit::abi
