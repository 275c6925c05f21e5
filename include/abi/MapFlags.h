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
  /// An allocatable component that comes along with its record.
  Implied = 1 << 9,
  /// A component that a clause names. That overrides what its record's map implies for it.
  Component = 1 << 10,
  /// What a privatiser copies from: the host's value, so it is mapped apart from all that is
  /// present.
  Original = 1 << 11,
  /// The descriptor of an allocatable, whose allocation a kernel must leave as it is.
  Allocatable = 1 << 12,
  /// Mapped only because a named component hangs from it. To unmap the component does not end a
  /// mapping of the record itself.
  Container = 1 << 13,
  /// The descriptor of a pointer that kernels associate. It is not copied while the host's is null.
  SetOnDevice = 1 << 14,
};

} // namespace ompjit::mapping
