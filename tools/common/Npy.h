// NumPy's .npy format, versions 1 to 3, for booleans, integers, reals and complex numbers.
#pragma once

#include "ompjit/Array.h"

#include <iosfwd>

namespace ompjit::tools {

/// Errors name the input `name`. `input` must be able to seek.
Result<Array> readNpy(std::istream &input, const std::string &name);
Result<Array> loadNpy(const std::string &path);

/// `array` must be contiguous, in either order.
void writeNpy(const Array &array, std::ostream &output);
Status saveNpy(const Array &array, const std::string &path);

} // namespace ompjit::tools
