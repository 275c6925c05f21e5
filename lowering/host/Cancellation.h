#pragma once

#include "lowering/host/WaitingCallees.h"

namespace ompjit::lowering {

/// Turns cancellation into calls of libomp and branches to the ordinary end of a region, where
/// private copies are released. Upstream's own exits pass that by.
///
///   omp.cancel parallel    =>    if (__kmpc_cancel(parallel)) goto end
///   omp.barrier            =>    met = <barrier that sees a request>; if (met) goto end
///                                end: if (!met) <such a barrier>
///
/// A cancelled loop or `sections` skips what is left of its work. A function that meets the request
/// at a barrier frees what it has allocated and returns at once.
class Cancellation {
public:
  explicit Cancellation(mlir::ModuleOp module);

  /// Whether threads may leave `op` early, so that it must not synchronise in ways of its own.
  bool affects(mlir::Operation *op) const;

  /// Replaces the barriers, those added since included.
  void finish();

private:
  void leaveAtBarriers(mlir::Operation *owner, mlir::Value met, const FunctionCopies &copies);
  void leaveParallel(mlir::Operation *parallel, const FunctionCopies &copies);
  void leaveWorksharing(mlir::Operation *construct);

  /// Each cancellable parallel region or function that one calls, and its flag for having met the
  /// request at a barrier. Null for a region in which only loops and sections are cancelled.
  llvm::MapVector<mlir::Operation *, mlir::Value> regions;
};

} // namespace ompjit::lowering
