// Numbers and lists as people type them.
#pragma once

#include "ompjit/Array.h"

namespace ompjit::tools {

template <typename T>
concept Complex = requires { typename T::value_type; };

/// Reads a scalar or a list, which may be nested, in row-major order. Numbers may be spelt as in C,
/// Python or Fortran. If `element` is unknown, it is the first of i64, f64 and c64 that fits.
Result<Array> parseLiteral(std::string_view text, Element element);

} // namespace ompjit::tools
