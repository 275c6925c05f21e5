#pragma once

#include "flang/Semantics/semantics.h"

namespace ompjit::fortran {

/// Allows reals of kind 16, which this build of Flang leaves out for want of math routines that
/// ompjit supplies. It must come before the analysis, which folds `real128`.
void enableQuadPrecision(Fortran::semantics::SemanticsContext &semantics);

} // namespace ompjit::fortran
