#pragma once

#include "lowering/fortran/Rewrites.h"
#include "lowering/fortran/Settings.h"

namespace ompjit::fortran {

/// Rewrites each `do concurrent` outside target regions. The file must have no semantic errors.
void spreadConcurrentLoops(const Outline &, semantics::SemanticsContext &, ParallelLoops, Edits &);

} // namespace ompjit::fortran
