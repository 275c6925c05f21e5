// Operations on the lines of Fortran source.
#pragma once

#include <string>

namespace ompjit::generator {

/// Drops the directives, and the other lines that only OpenMP compiles.
std::string withoutOpenMP(const std::string &source);

/// Indents the lines, drops the empty ones and continues the long ones.
std::string layOut(const std::string &source);

} // namespace ompjit::generator
