// Strings and bytes, for a library that has no libc beneath it.
#pragma once

#include <stddef.h>

namespace ompjit::device {

/// The length of a C string, or `limit` if it has no end before that.
inline size_t lengthOf(const char *text, size_t limit = ~size_t(0)) {
  size_t length = 0;
  while (length < limit && text[length])
    ++length;
  return length;
}

} // namespace ompjit::device
