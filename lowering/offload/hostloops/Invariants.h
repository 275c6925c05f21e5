#pragma once

#include "lowering/offload/Closure.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Reads the scalars, and the fields of descriptors, that a region cannot change before it starts.
/// It then captures values, which can be specialised, instead of addresses.
///
///   omp.parallel {                       %stride = load %a[0, 7, 0, 2]
///     memcpy(%copy, %a)           =>     omp.parallel { use(%stride) }
///     use(load %copy[0, 7, 0, 2])
///   }
void hoistInvariants(mlir::omp::ParallelOp parallel, const Closure &closure,
                     const mlir::SymbolTable &symbols);

} // namespace ompjit::lowering
