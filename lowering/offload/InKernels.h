#pragma once

#include "lowering/offload/Closure.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// The symbols that any target region of the module can reach.
inline llvm::DenseSet<mlir::Operation *> reachedByKernels(mlir::ModuleOp module,
                                                          const SymbolGraph &graph) {
  llvm::DenseSet<mlir::Operation *> symbols;
  module.walk([&](mlir::omp::TargetOp target) {
    symbols.insert_range(graph.closureOf(target.getRegion(), target).symbols);
  });
  return symbols;
}

} // namespace ompjit::lowering
