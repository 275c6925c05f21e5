#pragma once

#include "lowering/offload/Closure.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Whether a region, or a procedure that it calls, may change a descriptor that is not on a stack
/// of theirs. That may be one which the region reads by another name:
///
///   p => x                  !$omp single;  p%old => p%new
///                           !$omp do;      ... = x%old(i)
bool mayRepoint(mlir::omp::ParallelOp parallel, const Closure &closure,
                const mlir::SymbolTable &symbols);

} // namespace ompjit::lowering
