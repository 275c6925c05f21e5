#pragma once

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Lets the threads share a target's own copy of an array or record, where each would make a
/// `firstprivate` copy of it and only read that.
///
///   omp.target private(%w -> %own)                   omp.target private(%w -> %own)
///     omp.parallel private(%own -> %mine)      =>      omp.parallel
///       load %mine(i)                                    load %own(i)
///
/// That is sound as only the region can reach the target's copy, and nothing in it writes that or
/// any copy of it, or lets an address escape. So all hold the same values throughout.
void shareUnchangedCopies(mlir::omp::TargetOp target, const mlir::SymbolTable &symbols);

} // namespace ompjit::lowering
