#pragma once

#include "lowering/kernel/constructs/Schedules.h"

namespace ompjit::lowering::constructs {

/// Gives each thread its own copy of the scalars that a worksharing loop assigns and nothing else
/// reads.
///
///   %t = alloca ...                                     %t = alloca ...
///   omp.parallel { wsloop { store %t; load %t } }  =>   omp.parallel { %own = copy of %t; ... }
///
/// Offload codes often leave such temporaries out of `private`, since other compilers keep them in
/// registers. A program without a race cannot tell, and one with this race gets what it meant.
void privatiseTemporaries(State &state, Builder &builder, mlir::omp::LoopNestOp nest,
                          const IterationSpace &space);

} // namespace ompjit::lowering::constructs
