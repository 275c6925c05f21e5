#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Gives a target's loops the bounds and steps that the device would compute. Flang computes them
/// on the host, whose copy of a mapped variable may be stale. Runs on HLFIR.
///
///   %n = load %s.n                     %n = load %s.n
///   omp.target host_eval(%n) {         omp.target host_eval(%n, %s.n) {
///     omp.loop_nest to (%n)       =>     %m = bounds_differ() ? load %s.n : host_value(0)
///   }                                    omp.loop_nest to (loop_bound(host_value(0), %m))
///                                      }
///
/// The launch sets `bounds_differ` if any address that the host read, here `%s.n`, is present
/// before the construct. If none is, the device has just got the host's values, and the variant is
/// what it would have been without this pass. If one is, the host's count is not used at all.
/// Neither way costs a copy or a wait. What the host cannot safely evaluate moves to the device
/// altogether.
void takeBoundsFromDevice(mlir::ModuleOp module);

} // namespace ompjit::lowering
