// Fortran's functions on strings of default kind.
#include "lowering/devicelib/fortran/Elements.h"

namespace ompjit::device {
namespace {

size_t trimmedLength(const char *text, size_t length) {
  while (length && text[length - 1] == ' ')
    --length;
  return length;
}

/// The first or last of `count` positions that `matches`, counted from 1; 0 if there is none.
template <typename Matches>
size_t search(size_t count, bool back, Matches matches) {
  for (size_t i = 0; i < count; ++i)
    if (size_t position = back ? count - 1 - i : i; matches(position))
      return position + 1;
  return 0;
}

bool isIn(char character, const char *set, size_t size) {
  return search(size, false, [&](size_t i) { return set[i] == character; });
}

void requireDefaultKind(const Context &context, const Descriptor &string) {
  if (string.type != CFI_type_char)
    fault(context, "this function of wide characters is not supported in a kernel");
}

/// Makes `copies` of the first `length` characters of `string`.
void repeat(const Context &context, Descriptor &result, const Descriptor &string, size_t length,
            int64_t copies) {
  result.elementBytes = length * copies;
  result.allocate(context);
  for (int64_t i = 0; i < copies; ++i)
    __builtin_memcpy(result.base + i * length, string.base, length);
}

void adjust(const Context &context, Descriptor &result, const Descriptor &strings, bool right) {
  requireDefaultKind(context, strings);
  size_t length = result.elementBytes = strings.elementBytes;
  for (int d = 0; d < strings.rank; ++d)
    result.setBounds(d, 1, strings.dim[d].extent);
  result.allocate(context);
  for (int64_t i = 0, count = strings.count(); i < count; ++i) {
    const char *from = strings.at(i);
    char *to = result.base + i * length;
    size_t edge = search(length, right, [&](size_t k) { return from[k] != ' '; });
    fillBlanks(to, length);
    if (right)
      __builtin_memcpy(to + length - edge, from, edge);
    else if (edge)
      __builtin_memcpy(to, from + edge - 1, length - edge + 1);
  }
}

} // namespace

int compareText(const char *a, const char *b, size_t lengthA, size_t lengthB) {
  for (size_t i = 0; i < lengthA || i < lengthB; ++i) {
    uint8_t x = i < lengthA ? a[i] : ' ', y = i < lengthB ? b[i] : ' ';
    if (x != y)
      return x < y ? -1 : 1;
  }
  return 0;
}

extern "C" {

int FORTRAN_ROUTINE(CharacterCompareScalar1)(const Context &, const char *a, const char *b,
                                             size_t lengthA, size_t lengthB) {
  return compareText(a, b, lengthA, lengthB);
}

size_t FORTRAN_ROUTINE(Index1)(const Context &, const char *text, size_t length, const char *part,
                               size_t partLength, bool back) {
  return search(partLength > length ? 0 : length - partLength + 1, back,
                [&](size_t i) { return compareText(text + i, part, partLength, partLength) == 0; });
}

size_t FORTRAN_ROUTINE(Scan1)(const Context &, const char *text, size_t length, const char *set,
                              size_t size, bool back) {
  return search(length, back, [&](size_t i) { return isIn(text[i], set, size); });
}

size_t FORTRAN_ROUTINE(Verify1)(const Context &, const char *text, size_t length, const char *set,
                                size_t size, bool back) {
  return search(length, back, [&](size_t i) { return !isIn(text[i], set, size); });
}

void FORTRAN_ROUTINE(Trim)(const Context &context, Descriptor &result, const Descriptor &string,
                           const char *, int) {
  requireDefaultKind(context, string);
  repeat(context, result, string, trimmedLength(string.base, string.elementBytes), 1);
}

void FORTRAN_ROUTINE(Repeat)(const Context &context, Descriptor &result, const Descriptor &string,
                             int64_t copies, const char *, int) {
  if (copies < 0)
    fault(context, "REPEAT is asked for a negative number of copies");
  repeat(context, result, string, string.elementBytes, copies);
}

void FORTRAN_ROUTINE(Adjustl)(const Context &context, Descriptor &result, const Descriptor &strings,
                              const char *, int) {
  adjust(context, result, strings, false);
}

void FORTRAN_ROUTINE(Adjustr)(const Context &context, Descriptor &result, const Descriptor &strings,
                              const char *, int) {
  adjust(context, result, strings, true);
}

} // extern "C"
} // namespace ompjit::device
