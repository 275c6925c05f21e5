// From a descriptor's type code to a C++ type.
#pragma once

#include "lowering/devicelib/Complex.h"
#include "lowering/devicelib/fortran/Descriptor.h"

namespace ompjit::device {

// The types, under the names that they have within the runtime's entry points.
using Integer1 = int8_t;
using Integer2 = int16_t;
using Integer4 = int32_t;
using Integer8 = int64_t;
using Real4 = float;
using Real8 = double;
using Complex4 = Complex<float>;
using Complex8 = Complex<double>;

/// Calls `action` with a zero of the array's numeric type.
template <typename Action>
void withNumericType(const Context &context, const Descriptor &array, Action action) {
  switch (array.type) {
  case CFI_type_int8_t: // NOLINT(bugprone-branch-clone): each has another type
    return action(Integer1());
  case CFI_type_int16_t:
    return action(Integer2());
  case CFI_type_int32_t:
    return action(Integer4());
  case CFI_type_int64_t:
    return action(Integer8());
  case CFI_type_float:
    return action(Real4());
  case CFI_type_double:
    return action(Real8());
  case CFI_type_float_Complex:
    return action(Complex4());
  case CFI_type_double_Complex:
    return action(Complex8());
  default:
    fault(context, "this intrinsic function is not supported in a kernel for this type and kind");
  }
}

template <typename To, typename From>
To convert(From value) {
  if constexpr (isComplex<To> && isComplex<From>)
    return To(value.re, value.im);
  else if constexpr (isComplex<From>)
    return To(value.re);
  else
    return To(value);
}

/// An element of an array of any numeric type, as a `T`.
template <typename T>
T loadAs(const Context &context, const Descriptor &array, const char *element) {
  T value{};
  withNumericType(context, array, [&]<typename Own>(Own) {
    value = convert<T>(*reinterpret_cast<const Own *>(element));
  });
  return value;
}

inline bool isLogical(const Descriptor &array) {
  return array.type == CFI_type_Bool ||
         (array.type >= CFI_type_int_least8_t && array.type <= CFI_type_int_least64_t);
}

/// Compares as Fortran does, with the shorter string padded by blanks: -1, 0 or 1.
int compareText(const char *a, const char *b, size_t lengthA, size_t lengthB);

} // namespace ompjit::device
