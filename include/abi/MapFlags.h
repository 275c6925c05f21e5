// What a map does, from the compiler's sites down to a device's data environment.
#pragma once

#include <cstdint>

namespace ompjit::mapping {

enum Flag : uint32_t {
  To = 1 << 0,
  From = 1 << 1,
  Always = 1 << 2,
  Delete = 1 << 3,
  Present = 1 << 4,
  Hold = 1 << 5,     ///< `ompx_hold`: counted apart, out of reach of `exit data`.
  Implicit = 1 << 6, ///< May extend what is present, of which only that part is then mapped.
  /// Holds no reference and creates nothing, but is copied and attached if it is present.
  IfPresent = 1 << 7,
  /// A Fortran descriptor: a copy of it may be left out when the device has those very bytes.
  IsDescriptor = 1 << 8,
};

} // namespace ompjit::mapping
