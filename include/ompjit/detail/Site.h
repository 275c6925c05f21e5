// The constant description of an offloading construct in host code.
#pragma once

#include "ompjit/Error.h"

namespace ompjit {

struct Site {
  SourceLocation location;
};

} // namespace ompjit
