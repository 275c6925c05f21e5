// Questions about arrays whose rank or dimension is known only at run time.
#include "lowering/devicelib/fortran/Derived.h"

namespace ompjit::device {
namespace {

int64_t lowerBound(const Dimension &dimension) { return dimension.extent ? dimension.lower : 1; }

} // namespace

extern "C" {

bool FORTRAN_ROUTINE(IsContiguous)(const Context &, const Descriptor &array) {
  return array.isContiguous();
}

bool FORTRAN_ROUTINE(IsContiguousUpTo)(const Context &, const Descriptor &array, int dimensions) {
  return array.isContiguous(dimensions);
}

bool FORTRAN_ROUTINE(IsAssumedSize)(const Context &, const Descriptor &array) {
  return array.rank && array.dim[array.rank - 1].extent == -1;
}

int64_t FORTRAN_ROUTINE(Size)(const Context &, const Descriptor &array, const char *, int) {
  return array.count();
}

int64_t FORTRAN_ROUTINE(SizeDim)(const Context &context, const Descriptor &array, int dim,
                                 const char *, int) {
  return array.dim[dimensionOf(context, dim, array.rank)].extent;
}

int64_t FORTRAN_ROUTINE(LboundDim)(const Context &context, const Descriptor &array, int dim,
                                   const char *, int) {
  return lowerBound(array.dim[dimensionOf(context, dim, array.rank)]);
}

#define FOR_EACH_DIMENSION(name, value)                                                            \
  void FORTRAN_ROUTINE(name)(const Context &, char *result, const Descriptor &array, int kind,     \
                             const char *, int) {                                                  \
    for (int d = 0; d < array.rank; ++d)                                                           \
      storeInteger(result + d * kind, kind, value);                                                \
  }
FOR_EACH_DIMENSION(Shape, array.dim[d].extent)
FOR_EACH_DIMENSION(Lbound, lowerBound(array.dim[d]))
FOR_EACH_DIMENSION(Ubound, lowerBound(array.dim[d]) + array.dim[d].extent - 1)

/// `bounds` is 0 to keep the lower bounds, 1 to make them ones, and 2 to make them zeros.
void FORTRAN_ROUTINE(CopyAndUpdateDescriptor)(const Context &, Descriptor &to,
                                              const Descriptor &from, const DerivedType *type,
                                              uint8_t attribute, int bounds) {
  to.setFrom(from);
  to.attribute = attribute;
  if (type) {
    to.extra |= 1;
    to.type = CFI_type_struct;
    to.elementBytes = type->size;
    to.setDerivedType(type);
  }
  for (int d = 0; bounds && d < to.rank; ++d)
    to.dim[d].lower = bounds == 1;
}

} // extern "C"
} // namespace ompjit::device
