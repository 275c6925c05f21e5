#pragma once

#include "lowering/offload/SiteBuilder.h"

namespace ompjit::lowering {

/// Gives a body to each of OpenMP's device routines that host code uses, so that it asks this
/// program's engine. Lowers `omp.target_allocmem` and `omp.target_freemem` to the same calls.
///
///   llvm.func @omp_target_alloc(i64, i32)    =>    llvm.func internal @omp_target_alloc(%n, %d) {
///                                                    __ompjit_routine(program, Alloc, {%n, %d})
mlir::LogicalResult defineDeviceRoutines(Offloading &offloading);

/// Waits for all kernels before each call that could tell that one is still running: a timer, I/O,
/// or a function that is not in the module and not known to be pure.
void drainBeforeUnknownCalls(Offloading &offloading);

} // namespace ompjit::lowering
