// The intrinsic functions that put an array's elements into a new array. Their results are shallow
// copies until `unshare`.
#include "lowering/devicelib/fortran/Derived.h"

namespace ompjit::device {
namespace {

/// Allocates `result`, whose extents are set, and copies to each element from the address that
/// `find` gives for its index. Null stands for zero or blanks.
template <typename Find>
void build(const Context &context, Descriptor &result, const Descriptor &like, Find find) {
  result.setTypeFrom(like);
  result.allocate(context);
  for (int64_t i = 0, count = result.count(); i < count; ++i) {
    char *element = result.base + i * result.elementBytes;
    if (const char *from = find(i))
      copyElement(element, from, result);
    else if (int kind = result.characterKind())
      fillBlanks(element, result.elementBytes, kind);
    else
      __builtin_memset(element, 0, result.elementBytes);
  }
  unshare(context, result);
}

void takeExtents(Descriptor &result, const Descriptor &like) {
  for (int d = 0; d < like.rank; ++d)
    result.setBounds(d, 1, like.dim[d].extent);
}

/// `shiftOf` takes the number of a line along `dim`, as does the boundary.
template <typename ShiftOf>
void shiftLines(const Context &context, Descriptor &result, const Descriptor &source, int dim,
                ShiftOf shiftOf, bool circular, const Descriptor *boundary) {
  int along = dimensionOf(context, dim, source.rank);
  takeExtents(result, source);
  build(context, result, source, [&](int64_t i) -> const char * {
    Line line = Line::along(source, along, 0);
    int64_t number = i % line.step + i / (line.step * line.count) * line.step;
    int64_t position = i / line.step % line.count, shift = shiftOf(number);
    if (circular)
      shift = (position + shift % line.count + line.count) % line.count - position;
    if (shift >= -position && shift < line.count - position)
      return source.at(i + shift * line.step);
    return boundary ? boundary->at(number) : nullptr;
  });
}

void transfer(const Context &context, Descriptor &result, const Descriptor &source,
              const Descriptor &mold, int64_t size) {
  if (result.rank)
    result.setBounds(0, 1, size);
  result.setTypeFrom(mold);
  result.allocate(context);
  uint64_t left = result.count() * result.elementBytes;
  char *to = result.base;
  for (int64_t i = 0, count = source.count(); i < count && left; ++i) {
    uint64_t bytes = source.elementBytes < left ? source.elementBytes : left;
    __builtin_memcpy(to, source.at(i), bytes);
    to += bytes;
    left -= bytes;
  }
  __builtin_memset(to, 0, left);
}

/// The state of an array constructor, in room that the caller has for it.
struct Constructor {
  Descriptor *array;
  int64_t count, capacity;
  bool grows, takesLength;
};
static_assert(sizeof(Constructor) <= 80);

/// Makes room for `more` elements, and gives the address of the first.
char *extend(const Context &context, Constructor &constructor, int64_t more) {
  Descriptor &array = *constructor.array;
  uint64_t used = constructor.count * array.elementBytes;
  constructor.count += more;
  if (constructor.grows && (!array.base || constructor.count > constructor.capacity)) {
    constructor.capacity = 2 * constructor.count;
    void *larger = allocate(context, constructor.capacity * array.elementBytes);
    __builtin_memcpy(larger, array.base, used);
    release(context, array.base);
    array.base = static_cast<char *>(larger);
  }
  if (constructor.grows)
    array.dim[0] = {1, constructor.count, int64_t(array.elementBytes)};
  return array.base + used;
}

} // namespace

extern "C" {

void FORTRAN_ROUTINE(Transpose)(const Context &context, Descriptor &result,
                                const Descriptor &matrix, const char *, int) {
  Dimension rows = matrix.dim[0], columns = matrix.dim[1];
  result.setBounds(0, 1, columns.extent);
  result.setBounds(1, 1, rows.extent);
  build(context, result, matrix, [&](int64_t i) {
    return matrix.base + i / columns.extent * rows.stride + i % columns.extent * columns.stride;
  });
}

void FORTRAN_ROUTINE(Reshape)(const Context &context, Descriptor &result, const Descriptor &source,
                              const Descriptor &shape, const Descriptor *pad,
                              const Descriptor *order, const char *, int) {
  for (int d = 0; d < result.rank; ++d)
    result.setBounds(d, 1, shape.integerAt(d));
  int64_t given = source.count(), padding = pad ? pad->count() : 0;
  if (result.count() > given && padding == 0)
    fault(context, "the source of RESHAPE has too few elements");
  build(context, result, source, [&](int64_t i) {
    int64_t index = order ? 0 : i;
    for (int d = result.rank - 1; order && d >= 0; --d) {
      int along = dimensionOf(context, int(order->integerAt(d)), result.rank);
      Line line = Line::along(result, along, 0);
      index = index * line.count + i / line.step % line.count;
    }
    return index < given ? source.at(index) : pad->at((index - given) % padding);
  });
}

void FORTRAN_ROUTINE(Spread)(const Context &context, Descriptor &result, const Descriptor &source,
                             int dim, int64_t copies, const char *, int) {
  int along = dimensionOf(context, dim, result.rank);
  for (int d = 0; d < result.rank; ++d)
    result.setBounds(d, 1, d == along ? copies : source.dim[d - (d > along)].extent);
  build(context, result, source, [&](int64_t i) {
    int64_t step = Line::along(result, along, 0).step;
    return source.at(i % step + i / (step * copies) * step);
  });
}

void FORTRAN_ROUTINE(Cshift)(const Context &context, Descriptor &result, const Descriptor &source,
                             const Descriptor &shift, int dim, const char *, int) {
  shiftLines(
      context, result, source, dim, [&](int64_t line) { return shift.integerAt(line); }, true,
      nullptr);
}

void FORTRAN_ROUTINE(CshiftVector)(const Context &context, Descriptor &result,
                                   const Descriptor &source, int64_t shift, const char *, int) {
  shiftLines(context, result, source, 1, [&](int64_t) { return shift; }, true, nullptr);
}

void FORTRAN_ROUTINE(Eoshift)(const Context &context, Descriptor &result, const Descriptor &source,
                              const Descriptor &shift, const Descriptor *boundary, int dim,
                              const char *, int) {
  shiftLines(
      context, result, source, dim, [&](int64_t line) { return shift.integerAt(line); }, false,
      boundary);
}

void FORTRAN_ROUTINE(EoshiftVector)(const Context &context, Descriptor &result,
                                    const Descriptor &source, int64_t shift,
                                    const Descriptor *boundary, const char *, int) {
  shiftLines(context, result, source, 1, [&](int64_t) { return shift; }, false, boundary);
}

void FORTRAN_ROUTINE(Pack)(const Context &context, Descriptor &result, const Descriptor &source,
                           const Descriptor &mask, const Descriptor *vector, const char *, int) {
  int64_t chosen = 0, next = 0;
  for (int64_t i = 0, count = source.count(); i < count; ++i)
    chosen += mask.integerAt(i) != 0;
  result.setBounds(0, 1, vector ? vector->count() : chosen);
  build(context, result, source, [&](int64_t i) {
    if (i >= chosen)
      return vector->at(i);
    while (!mask.integerAt(next))
      ++next;
    return source.at(next++);
  });
}

void FORTRAN_ROUTINE(Unpack)(const Context &context, Descriptor &result, const Descriptor &vector,
                             const Descriptor &mask, const Descriptor &field, const char *, int) {
  takeExtents(result, mask);
  int64_t next = 0;
  build(context, result, field, [&](int64_t i) {
    if (!mask.integerAt(i))
      return field.at(i);
    if (next == vector.count())
      fault(context, "the vector of UNPACK has too few elements");
    return vector.at(next++);
  });
}

void FORTRAN_ROUTINE(Transfer)(const Context &context, Descriptor &result, const Descriptor &source,
                               const Descriptor &mold, const char *, int) {
  uint64_t bytes = source.count() * source.elementBytes, each = mold.elementBytes;
  transfer(context, result, source, mold, each ? int64_t((bytes + each - 1) / each) : 0);
}

void FORTRAN_ROUTINE(TransferSize)(const Context &context, Descriptor &result,
                                   const Descriptor &source, const Descriptor &mold, const char *,
                                   int, int64_t size) {
  transfer(context, result, source, mold, size);
}

void FORTRAN_ROUTINE(InitArrayConstructorVector)(const Context &, Constructor &constructor,
                                                 Descriptor &array, bool takesLength, const char *,
                                                 int) {
  constructor = {&array, 0, 0, !array.base, takesLength};
}

void FORTRAN_ROUTINE(PushArrayConstructorValue)(const Context &context, Constructor &constructor,
                                                const Descriptor &value) {
  if (constructor.takesLength && constructor.count == 0)
    constructor.array->elementBytes = value.elementBytes;
  Descriptor added;
  added.setFrom(*constructor.array);
  added.base = extend(context, constructor, value.count());
  added.dim[0] = {1, value.count(), int64_t(added.elementBytes)};
  copyShallow(added, value);
  unshare(context, added);
}

void FORTRAN_ROUTINE(PushArrayConstructorSimpleScalar)(const Context &context,
                                                       Constructor &constructor,
                                                       const char *value) {
  copyElement(extend(context, constructor, 1), value, *constructor.array);
}

} // extern "C"
} // namespace ompjit::device
