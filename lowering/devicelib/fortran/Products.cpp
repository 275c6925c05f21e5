// MATMUL and DOT_PRODUCT.
#include "lowering/devicelib/fortran/Elements.h"

namespace ompjit::device {
namespace {

/// A row or a column.
struct Vector {
  const Descriptor &array;
  char *first;
  int64_t stride;

  char *at(int64_t index) const { return first + index * stride; }
};

/// Stands for the type of a LOGICAL product.
struct Logical {};

/// `Own` is the type of the vector's elements if that is known, or else `void`.
template <typename T, typename Own>
T load(const Context &context, const Vector &vector, int64_t index) {
  if constexpr (__is_same(Own, void))
    return loadAs<T>(context, vector.array, vector.at(index));
  else
    return *reinterpret_cast<const Own *>(vector.at(index));
}

template <typename T, typename Own = void>
T dot(const Context &context, const Vector &x, const Vector &y, int64_t length, bool conjugated) {
  T sum = 0;
  for (int64_t k = 0; k < length; ++k) {
    T left = load<T, Own>(context, x, k);
    sum = sum + (conjugated ? conjugate(left) : left) * load<T, Own>(context, y, k);
  }
  return sum;
}

bool anyBothTrue(const Vector &x, const Vector &y, int64_t length) {
  auto isTrue = [](const Vector &vector, int64_t index) {
    return withInteger(vector.at(index), vector.array.elementBytes,
                       [](auto logical) { return logical != 0; });
  };
  for (int64_t k = 0; k < length; ++k)
    if (isTrue(x, k) && isTrue(y, k))
      return true;
  return false;
}

/// Checks the operands of a DOT_PRODUCT, and calls `action` with them and their length.
template <typename Action>
auto withVectors(const Context &context, const Descriptor &x, const Descriptor &y, Action action) {
  if (x.dim[0].extent != y.dim[0].extent)
    fault(context, "the arguments of DOT_PRODUCT differ in size");
  return action(Vector{x, x.base, x.dim[0].stride}, Vector{y, y.base, y.dim[0].stride},
                x.dim[0].extent);
}

template <typename T>
T dotProduct(const Context &context, const Descriptor &x, const Descriptor &y) {
  return withVectors(context, x, y, [&](const Vector &a, const Vector &b, int64_t length) {
    return dot<T>(context, a, b, length, true);
  });
}

/// `T` is the result's type, and `Own` that of both operands if they have the same.
template <typename T, typename Own>
void matmul(const Context &context, Descriptor &result, const Descriptor &x, const Descriptor &y,
            bool transposed) {
  constexpr Dimension single{1, 1, 0};
  Dimension inner = x.dim[x.rank == 2 && !transposed];
  Dimension rows = x.rank == 2 ? x.dim[transposed] : single;
  Dimension columns = y.rank == 2 ? y.dim[1] : single;
  if (inner.extent != y.dim[0].extent)
    fault(context, "the arguments of MATMUL do not conform");
  result.setBounds(0, 1, x.rank == 2 ? rows.extent : columns.extent);
  if (result.rank == 2)
    result.setBounds(1, 1, columns.extent);
  result.allocate(context);

  char *element = result.base;
  for (int64_t j = 0; j < columns.extent; ++j)
    for (int64_t i = 0; i < rows.extent; ++i, element += result.elementBytes) {
      Vector row{x, x.base + i * rows.stride, inner.stride};
      Vector column{y, y.base + j * columns.stride, y.dim[0].stride};
      if constexpr (__is_same(T, Logical))
        storeInteger(element, result.elementBytes, anyBothTrue(row, column, inner.extent));
      else
        *reinterpret_cast<T *>(element) = dot<T, Own>(context, row, column, inner.extent, false);
    }
}

} // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define MATMUL(X, Y, T, Own)                                                                       \
  void FORTRAN_ROUTINE(Matmul##X##Y)(const Context &context, Descriptor &result,                   \
                                     const Descriptor &x, const Descriptor &y, const char *,       \
                                     int) {                                                        \
    matmul<T, Own>(context, result, x, y, false);                                                  \
  }                                                                                                \
  void FORTRAN_ROUTINE(MatmulTranspose##X##Y)(const Context &context, Descriptor &result,          \
                                              const Descriptor &x, const Descriptor &y,            \
                                              const char *, int) {                                 \
    matmul<T, Own>(context, result, x, y, true);                                                   \
  }
#define MIXED(X, Y, T) MATMUL(X, Y, T, void) MATMUL(Y, X, T, void)

#define SCALAR_TYPE(T)                                                                             \
  MATMUL(T, T, T, T)                                                                               \
  T FORTRAN_ROUTINE(DotProduct##T)(const Context &context, const Descriptor &x,                    \
                                   const Descriptor &y, const char *, int) {                       \
    return dotProduct<T>(context, x, y);                                                           \
  }
#define COMPLEX_TYPE(T)                                                                            \
  MATMUL(T, T, T, T)                                                                               \
  MIXED(Integer4, T, T)                                                                            \
  void FORTRAN_ROUTINE(CppDotProduct##T)(const Context &context, T &result, const Descriptor &x,   \
                                         const Descriptor &y, const char *, int) {                 \
    result = dotProduct<T>(context, x, y);                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

SCALAR_TYPE(Integer1)
SCALAR_TYPE(Integer2)
SCALAR_TYPE(Integer4)
SCALAR_TYPE(Integer8)
SCALAR_TYPE(Real4)
SCALAR_TYPE(Real8)
COMPLEX_TYPE(Complex4)
COMPLEX_TYPE(Complex8)
MATMUL(Logical1, Logical1, Logical, void)
MATMUL(Logical4, Logical4, Logical, void)

MIXED(Integer4, Integer8, Integer8)
MIXED(Integer4, Real4, Real4)
MIXED(Integer4, Real8, Real8)
MIXED(Integer8, Real4, Real4)
MIXED(Integer8, Real8, Real8)
MIXED(Real4, Real8, Real8)
MIXED(Real4, Complex4, Complex4)
MIXED(Real4, Complex8, Complex8)
MIXED(Real8, Complex4, Complex8)
MIXED(Real8, Complex8, Complex8)
MIXED(Complex4, Complex8, Complex8)

bool FORTRAN_ROUTINE(DotProductLogical)(const Context &context, const Descriptor &x,
                                        const Descriptor &y, const char *, int) {
  return withVectors(context, x, y, [](auto... operands) { return anyBothTrue(operands...); });
}

} // extern "C"
} // namespace ompjit::device
