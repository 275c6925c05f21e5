// How each variable of a target region gets to its kernel.
#pragma once

#include "lowering/offload/Entry.h"

namespace ompjit::lowering {

/// Replaces the block arguments of `target` by parameters of `entry`, adds the site's maps, and
/// applies the `private` clause.
///
///   omp.target map_entries(%a -> %d, %n -> %m) {       ^entry(%base: ptr, %stride: i64, %n: i64):
///     %p = load %d[0, 0]; %s = load %d[0, 7, 0, 2]  =>   use(%base, %stride, trunc %n)
///     use(%p, %s, load %m)
///
/// Scalars and descriptors travel by value. They get an alloca only if their address is needed.
mlir::LogicalResult captureVariables(Entry &entry, mlir::omp::TargetOp target,
                                     const Closure &closure);

} // namespace ompjit::lowering
