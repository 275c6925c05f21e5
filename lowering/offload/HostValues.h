#pragma once

#include "lowering/offload/Entry.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Turns each `host_eval` argument of a target into a constant, or else a parameter.
///
///   omp.target host_eval(%n -> %a) { use(%a) }    =>    kernel(%slot) { use(trunc %slot) }
///
/// It also lowers the markers that `takeBoundsFromDevice` left.
void captureHostValues(Entry &entry, mlir::omp::TargetOp target);

} // namespace ompjit::lowering
