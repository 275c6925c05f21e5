#pragma once

#include "lowering/fortran/Rewrites.h"

namespace ompjit::fortran {

/// Spares lowering the constants of modules that the file does not name. It comes last.
void forgetUnusedConstants(const Outline &outline, semantics::SemanticsContext &context);

} // namespace ompjit::fortran
