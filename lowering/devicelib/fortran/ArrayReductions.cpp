// SUM, MAXVAL, MAXLOC and their kin, over a whole array or along one dimension.
#include "lowering/devicelib/Real.h"
#include "lowering/devicelib/fortran/Elements.h"

namespace ompjit::device {
namespace {

/// The selected elements of one line of an array.
struct Selection {
  const Descriptor &array;
  const Descriptor *mask;
  Line line;

  /// Calls `action` with each one's address and its position in the line.
  template <typename Action>
  void forEach(Action action) const {
    for (int64_t position = 0; position < line.count; ++position)
      if (!mask || mask->integerAt(line[position]))
        action(array.at(line[position]), position);
  }

  template <typename T, typename Combine>
  T fold(T value, Combine combine) const {
    forEach([&](const char *element, int64_t) {
      value = T(combine(value, *reinterpret_cast<const T *>(element)));
    });
    return value;
  }
};

Selection selectAll(const Descriptor &array, const Descriptor *mask = nullptr) {
  return {array, mask, Line::whole(array)};
}

/// Allocates the result of a reduction along `dim`, and calls `action` with the index of each of
/// its elements and the selection that makes it. The caller has set the result's type.
template <typename Action>
void reduceAlong(const Context &context, Descriptor &result, const Descriptor &array, int dim,
                 const Descriptor *mask, Action action) {
  int along = dimensionOf(context, dim, array.rank);
  result.rank = array.rank - 1;
  for (int d = 0; d < result.rank; ++d)
    result.setBounds(d, 1, array.dim[d + (d >= along)].extent);
  result.allocate(context);
  for (int64_t i = 0, count = result.count(); i < count; ++i)
    action(i, Selection{array, mask, Line::along(array, along, i)});
}

template <typename T>
constexpr bool isInteger = __is_integral(T);

/// Compensated, as the host's runtime sums.
struct Sum {
  template <typename T>
  static constexpr bool takes = true;

  template <typename T>
  static T of(const Selection &selection) {
    T lost = 0;
    return selection.fold(T(0), [&](T sum, T x) {
      if constexpr (isInteger<T>)
        return T(uint64_t(sum) + uint64_t(x));
      T next = x - lost, total = sum + next;
      lost = total - sum - next;
      // After an infinity, what was lost is not a number.
      if (!(lost * T(0) == T(0)))
        lost = 0;
      return total;
    });
  }
};

struct Product {
  template <typename T>
  static constexpr bool takes = true;

  template <typename T>
  static T of(const Selection &selection) {
    return selection.fold(T(1), [](T a, T b) { return a * b; });
  }
};

struct Norm {
  template <typename T>
  static constexpr bool takes = __is_floating_point(T);

  template <typename T>
  static T of(const Selection &selection) {
    if (T plain = selection.fold(T(0), [](T sum, T x) { return sum + x * x; }); isSafeSquare(plain))
        [[likely]]
      return sqrt(plain);
    T largest = selection.fold(T(0), [](T a, T b) { return fmax(a, fabs(b)); });
    // A power of two keeps the squares in range, and rounds nothing.
    int shift = largest == 0 || isInfinite(largest) ? 0 : exponentOf(largest);
    T squares = selection.fold(T(0), [&](T sum, T x) {
      x = ldexp(x, -shift);
      return sum + x * x;
    });
    return ldexp(sqrt(squares), shift);
  }
};

template <char operation>
struct Bitwise {
  template <typename T>
  static constexpr bool takes = isInteger<T>;

  template <typename T>
  static T of(const Selection &selection) {
    return selection.fold(T(operation == '&' ? -1 : 0), [](T a, T b) {
      return operation == '&' ? a & b : operation == '|' ? a | b : a ^ b;
    });
  }
};

template <bool greatest>
struct Extremum {
  template <typename T>
  static constexpr bool takes = !isComplex<T>;

  /// The position in the line, or -1. A NaN counts only if there is nothing else.
  template <typename T>
  static int64_t find(const Selection &selection, bool back) {
    int64_t found = -1;
    T best = 0;
    selection.forEach([&](const char *element, int64_t position) {
      T x = *reinterpret_cast<const T *>(element);
      bool better = __builtin_isnan(double(best)) ? back || !__builtin_isnan(double(x))
                    : x == best                   ? back
                                                  : (greatest ? x > best : x < best);
      if (found < 0 || better) {
        found = position;
        best = x;
      }
    });
    return found;
  }

  template <typename T>
  static T of(const Selection &selection) {
    if (int64_t found = find<T>(selection, false); found >= 0)
      return selection.array.as<T>(selection.line[found]);
    if constexpr (isInteger<T>)
      return T((uint64_t(1) << (8 * sizeof(T) - 1)) - !greatest);
    else
      return greatest ? -RealLimits<T>::huge : RealLimits<T>::huge;
  }
};

template <typename Operation>
void reduceValues(const Context &context, Descriptor &result, const Descriptor &array, int dim,
                  const Descriptor *mask) {
  reduceAlong(context, result, array, dim, mask, [&](int64_t i, const Selection &selection) {
    withNumericType(context, array, [&]<typename T>(T) {
      if constexpr (Operation::template takes<T>)
        result.as<T>(i) = Operation::template of<T>(selection);
    });
  });
}

/// Stores the subscripts of the element at `index` in element order, or zeros if that is -1.
void storeLocation(const Context &context, Descriptor &result, const Descriptor &array,
                   int64_t index) {
  result.setBounds(0, 1, array.rank);
  result.allocate(context);
  for (int d = 0; d < array.rank; ++d) {
    result.setInteger(d, index < 0 ? 0 : index % array.dim[d].extent + 1);
    index = index < 0 ? index : index / array.dim[d].extent;
  }
}

template <typename Operation>
void locateAlong(const Context &context, Descriptor &result, const Descriptor &array, int dim,
                 const Descriptor *mask, bool back) {
  reduceAlong(context, result, array, dim, mask, [&](int64_t i, const Selection &selection) {
    withNumericType(context, array, [&]<typename T>(T) {
      if constexpr (Operation::template takes<T>)
        result.setInteger(i, Operation::template find<T>(selection, back) + 1);
    });
  });
}

bool equals(const Context &context, const Descriptor &array, char *element,
            const Descriptor &value) {
  auto isTrue = [](auto logical) { return logical != 0; };
  if (array.type == CFI_type_char)
    return compareText(element, value.base, array.elementBytes, value.elementBytes) == 0;
  if (isLogical(array))
    return withInteger(element, array.elementBytes, isTrue) == isTrue(value.integerAt(0));
  auto equalAs = [&]<typename T>(T) {
    return loadAs<T>(context, array, element) == loadAs<T>(context, value, value.base);
  };
  // Integers have the lowest codes. One that meets a default real is rounded to that.
  int8_t wider = array.type > value.type ? array.type : value.type;
  bool anyDouble = array.type == CFI_type_double || value.type == CFI_type_double ||
                   wider == CFI_type_double_Complex;
  if (wider <= CFI_type_int64_t)
    return equalAs(Integer8());
  return anyDouble ? equalAs(Complex8()) : equalAs(Complex4());
}

int64_t findValue(const Context &context, const Selection &selection, const Descriptor &value,
                  bool back) {
  int64_t found = -1;
  selection.forEach([&](char *element, int64_t position) {
    if ((found < 0 || back) && equals(context, selection.array, element, value))
      found = position;
  });
  return found;
}

int64_t countTrue(const Descriptor &mask, Line line) {
  int64_t count = 0;
  for (int64_t position = 0; position < line.count; ++position)
    count += mask.integerAt(line[position]) != 0;
  return count;
}

} // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WHOLE(name, T, Operation)                                                                  \
  T FORTRAN_ROUTINE(name)(const Context &, const Descriptor &array, const char *, int, int,        \
                          const Descriptor *mask) {                                                \
    return Operation::of<T>(selectAll(array, mask));                                               \
  }
#define WHOLE_COMPLEX(name, T)                                                                     \
  void FORTRAN_ROUTINE(Cpp##name##T)(const Context &, T &result, const Descriptor &array,          \
                                     const char *, int, int, const Descriptor *mask) {             \
    result = name::of<T>(selectAll(array, mask));                                                  \
  }
#define ALONG(name, Operation)                                                                     \
  void FORTRAN_ROUTINE(name##Dim)(const Context &context, Descriptor &result,                      \
                                  const Descriptor &array, int dim, const char *, int,             \
                                  const Descriptor *mask) {                                        \
    reduceValues<Operation>(context, result, array, dim, mask);                                    \
  }
#define LOCATE(name, T, Operation)                                                                 \
  void FORTRAN_ROUTINE(name##T)(const Context &context, Descriptor &result,                        \
                                const Descriptor &array, int, const char *, int,                   \
                                const Descriptor *mask, bool back) {                               \
    storeLocation(context, result, array, Operation::find<T>(selectAll(array, mask), back));       \
  }
#define LOCATE_ALONG(name, Operation)                                                              \
  void FORTRAN_ROUTINE(name##Dim)(const Context &context, Descriptor &result,                      \
                                  const Descriptor &array, int, int dim, const char *, int,        \
                                  const Descriptor *mask, bool back) {                             \
    locateAlong<Operation>(context, result, array, dim, mask, back);                               \
  }

#define ORDERED_TYPE(T)                                                                            \
  WHOLE(Sum##T, T, Sum)                                                                            \
  WHOLE(Product##T, T, Product)                                                                    \
  WHOLE(Maxval##T, T, Extremum<true>)                                                              \
  WHOLE(Minval##T, T, Extremum<false>)                                                             \
  LOCATE(Maxloc, T, Extremum<true>)                                                                \
  LOCATE(Minloc, T, Extremum<false>)
#define INTEGER_KIND(kind)                                                                         \
  ORDERED_TYPE(Integer##kind)                                                                      \
  WHOLE(IAll##kind, Integer##kind, Bitwise<'&'>)                                                   \
  WHOLE(IAny##kind, Integer##kind, Bitwise<'|'>)                                                   \
  WHOLE(IParity##kind, Integer##kind, Bitwise<'^'>)
#define REAL_KIND(kind)                                                                            \
  ORDERED_TYPE(Real##kind)                                                                         \
  WHOLE_COMPLEX(Sum, Complex##kind)                                                                \
  WHOLE_COMPLEX(Product, Complex##kind)                                                            \
  Real##kind PURE_FORTRAN_ROUTINE(Norm2_##kind)(const Context &, const Descriptor &array,          \
                                                const char *, int, int) {                          \
    return Norm::of<Real##kind>(selectAll(array));                                                 \
  }

/// `verdict` may use `count`, of true elements, and `line`.
#define LOGICAL(name, verdict)                                                                     \
  bool FORTRAN_ROUTINE(name)(const Context &, const Descriptor &mask, const char *, int, int) {    \
    Line line = Line::whole(mask);                                                                 \
    int64_t count = countTrue(mask, line);                                                         \
    return verdict;                                                                                \
  }                                                                                                \
  void FORTRAN_ROUTINE(name##Dim)(const Context &context, Descriptor &result,                      \
                                  const Descriptor &mask, int dim, const char *, int) {            \
    reduceAlong(context, result, mask, dim, nullptr, [&](int64_t i, const Selection &selection) {  \
      Line line = selection.line;                                                                  \
      int64_t count = countTrue(mask, line);                                                       \
      result.setInteger(i, verdict);                                                               \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

INTEGER_KIND(1)
INTEGER_KIND(2)
INTEGER_KIND(4)
INTEGER_KIND(8)
REAL_KIND(4)
REAL_KIND(8)

ALONG(Sum, Sum)
ALONG(Product, Product)
ALONG(Maxval, Extremum<true>)
ALONG(Minval, Extremum<false>)
ALONG(IAll, Bitwise<'&'>)
ALONG(IAny, Bitwise<'|'>)
ALONG(IParity, Bitwise<'^'>)
LOCATE_ALONG(Maxloc, Extremum<true>)
LOCATE_ALONG(Minloc, Extremum<false>)

LOGICAL(All, count == line.count)
LOGICAL(Any, count != 0)
LOGICAL(Parity, count % 2)

void FORTRAN_ROUTINE(Norm2Dim)(const Context &context, Descriptor &result, const Descriptor &array,
                               int dim, const char *, int) {
  reduceValues<Norm>(context, result, array, dim, nullptr);
}

int64_t FORTRAN_ROUTINE(Count)(const Context &, const Descriptor &mask, const char *, int, int) {
  return countTrue(mask, Line::whole(mask));
}

void FORTRAN_ROUTINE(CountDim)(const Context &context, Descriptor &result, const Descriptor &mask,
                               int dim, int, const char *, int) {
  reduceAlong(context, result, mask, dim, nullptr, [&](int64_t i, const Selection &selection) {
    result.setInteger(i, countTrue(mask, selection.line));
  });
}

void FORTRAN_ROUTINE(Findloc)(const Context &context, Descriptor &result, const Descriptor &array,
                              const Descriptor &value, int, const char *, int,
                              const Descriptor *mask, bool back) {
  storeLocation(context, result, array, findValue(context, selectAll(array, mask), value, back));
}

void FORTRAN_ROUTINE(FindlocDim)(const Context &context, Descriptor &result,
                                 const Descriptor &array, const Descriptor &value, int, int dim,
                                 const char *, int, const Descriptor *mask, bool back) {
  reduceAlong(context, result, array, dim, mask, [&](int64_t i, const Selection &selection) {
    result.setInteger(i, findValue(context, selection, value, back) + 1);
  });
}

} // extern "C"
} // namespace ompjit::device
