// The form in which outlining hands a kernel to the kernel passes.
//
// A kernel module is `omp` over `llvm`. It holds the entry function and every symbol that it can
// reach: functions, globals, privatisers, reductions and critical names. The entry has one `i64` or
// `!llvm.ptr` argument for each of the kernel's own slots. Its body rebuilds by-value parameters in
// allocas and then runs the former target region, whose own privatisation is already applied. Code
// outside `omp.teams` is run by every team, so it has no effect beyond its own allocas unless the
// launch has one team. A `num_teams`, `thread_limit` or `if` left on `omp.teams` caps the grid.
#pragma once

#include "lowering/offload/SiteBuilder.h"

namespace ompjit::lowering {

/// Moves the region of `target` into a new kernel of the program, in the form above, and describes
/// its maps, parameters and grid in the site.
mlir::LogicalResult outlineKernel(SiteBuilder &site, mlir::omp::TargetOp target);

} // namespace ompjit::lowering
