#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Turns cancellation into calls of libomp and branches to the ordinary end of a region, where
/// private copies are released. Upstream's own exits pass that by.
///
///   omp.cancel parallel    =>    if (__kmpc_cancel(parallel)) goto end
///   omp.barrier            =>    met = <barrier that sees a request>; if (met) goto end
///                                end: if (!met) <such a barrier>
///
/// A cancelled loop or `sections` skips what is left of its work.
class Cancellation {
public:
  explicit Cancellation(mlir::ModuleOp module);

  /// Whether threads may leave `op` early, so that it must not synchronise in ways of its own.
  bool affects(mlir::Operation *op) const;

  /// Replaces the barriers, those added since included.
  void finish();

private:
  void leaveParallel(mlir::Operation *parallel);
  void leaveWorksharing(mlir::Operation *construct);

  /// Each cancellable parallel region, and its flag for having met the request at a barrier.
  llvm::DenseMap<mlir::Operation *, mlir::Value> regions;
};

} // namespace ompjit::lowering
