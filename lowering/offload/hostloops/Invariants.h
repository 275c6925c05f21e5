#pragma once

#include "lowering/offload/Closure.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Reads the scalars and descriptors that a region cannot change before it starts. It then captures
/// values, which can be specialised, instead of addresses.
///
///   omp.parallel {                       memcpy(%fixed, %a)
///     memcpy(%copy, %a)           =>     %stride = load %fixed[0, 7, 0, 2]
///     use(load %copy[0, 7, 0, 2])        omp.parallel {
///     call(%a)                             use(%stride); call(%fixed)
///   }                                    }
///
/// Gives the scalars of that kind whose addresses the region still passes on, with their types.
llvm::DenseMap<mlir::Value, mlir::Type> hoistInvariants(mlir::omp::ParallelOp parallel,
                                                        const Closure &closure,
                                                        const mlir::SymbolTable &symbols);

/// Whether `address` is an argument through which alone its function reaches what it changes.
bool isExclusiveArgument(mlir::Value address);

} // namespace ompjit::lowering
