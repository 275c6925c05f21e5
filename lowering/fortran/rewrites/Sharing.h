#pragma once

#include "flang/Semantics/symbol.h"

namespace ompjit::fortran {

/// Whether this is what OpenMP calls a scalar variable, and no allocatable or pointer.
bool isNumberOrLogical(const Fortran::semantics::Symbol &variable);

/// Whether `declare target` names the variable or its common block.
bool isDeclareTarget(const Fortran::semantics::Symbol &variable);

} // namespace ompjit::fortran
