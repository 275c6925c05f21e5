#pragma once

#include "lowering/fortran/Rewrites.h"

namespace ompjit::fortran {

/// Names a directive's outermost loop, and gives it an END DO if it ends at a label. False, with no
/// edit, if the loop's end is not known.
bool giveName(const Loop &loop, const std::string &name, Edits &edits);

} // namespace ompjit::fortran
