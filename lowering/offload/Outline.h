#pragma once

#include "lowering/offload/SiteBuilder.h"

namespace ompjit::lowering {

/// Moves the region of `target` into a new kernel of the program, in the form that KernelModule.h
/// gives, and describes its maps, parameters and grid in the site.
mlir::LogicalResult outlineKernel(SiteBuilder &site, mlir::omp::TargetOp target);

} // namespace ompjit::lowering
