// Which bytes a map stands for.
#pragma once

#include "abi/Site.h"
#include "devices/DataEnvironment.h"

#include "llvm/ADT/SmallVector.h"

namespace ompjit::engine {

struct Section {
  char *base = nullptr;  ///< What a kernel is given. Null if the variable is absent or unallocated.
  char *begin = nullptr; ///< The lowest address.
  uint64_t size = 0;     ///< From there to the end of the last element.
  uint64_t elementSize = 0;
  uint64_t run = 0; ///< The length of each contiguous piece. They lie `strides` apart.
  llvm::SmallVector<devices::Stride, 4> strides;
};

inline char *baseOf(const Map &map, const uint64_t *values) {
  char *address = map.address.address(values);
  if (map.form == Map::Direct || !address)
    return address;
  return reinterpret_cast<char **>(address)[map.form == Map::Memref];
}

enum class Extent {
  Mapped,
  Whole, ///< The array that the section is part of, as far as the map tells.
};

void findSection(const Map &map, const uint64_t *values, Extent extent, Section &section);

} // namespace ompjit::engine
