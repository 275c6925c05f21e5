#pragma once

#include "lowering/constructs/State.h"

namespace ompjit::lowering::constructs {

/// A loop nest, normalised so that each dimension counts from 0 by 1, and who shares it.
struct IterationSpace {
  llvm::SmallVector<mlir::Value> extents; ///< Unsigned i64, outermost first.
  mlir::Value total;
  mlir::omp::DistributeOp distribute; ///< Null unless teams share the iterations.
  mlir::omp::WsloopOp wsloop;         ///< Null unless threads do.
  bool narrow = false;                ///< 32 bits can count the iterations and the grid.
  bool isFree = false;                ///< See `hasFreeSchedule`.
  bool covered = false;               ///< The grid has a thread for each iteration.
  bool isShort = false;               ///< An iteration is a few instructions, without calls.
  /// If the iterations may run as SIMD lanes: the id of their region, or 0 outside any.
  std::optional<unsigned> independentIn;
};

/// Whether any team and thread may run any iteration: no clause decides it, or one decides only
/// half of it in a kernel that cannot tell.
bool hasFreeSchedule(const State &state, const IterationSpace &space);

/// Emits `body` for each iteration that falls to the running thread. It gets one counter for each
/// dimension, an i32 if the space is narrow and an i64 if not.
void forEachIteration(State &state, Builder &builder, const IterationSpace &space,
                      llvm::function_ref<void(mlir::ValueRange)> body);

} // namespace ompjit::lowering::constructs
