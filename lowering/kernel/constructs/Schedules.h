#pragma once

#include "lowering/kernel/constructs/LoopPlan.h"
#include "lowering/kernel/constructs/State.h"

namespace ompjit::lowering::constructs {

/// A loop nest, normalised so that each dimension counts from 0 by 1, and who shares it.
struct IterationSpace {
  llvm::SmallVector<mlir::Value> extents; ///< Unsigned i64, outermost first.
  mlir::Value total;
  mlir::omp::DistributeOp distribute; ///< Null unless teams share the iterations.
  mlir::omp::WsloopOp wsloop;         ///< Null unless threads do.
  bool narrow = false;                ///< 32 bits can count the iterations and the grid.
  bool isFree = false;                ///< See `hasFreeSchedule`.
  bool noLoop = false;                ///< The grid is as large as the loop asks.
  LoopPlan plan;                      ///< For a GPU.
  std::optional<unsigned> probed;     ///< Its id, if it is lowered only to be probed.
  /// If the iterations may run as SIMD lanes: the id of their region, or 0 outside any.
  std::optional<unsigned> independentIn;
};

/// Emits one iteration. It gets a counter for each dimension, and may be called more than once.
using Body = llvm::function_ref<void(mlir::ValueRange)>;

/// The running thread's number among all that share a loop.
struct Workers {
  mlir::Value self, count;
};
Workers workersOf(Builder &builder, const IterationSpace &space, mlir::Type type);

/// Whether any team and thread may run any iteration: no clause decides it, or one decides only
/// half of it in a kernel that cannot tell.
bool hasFreeSchedule(const State &state, const IterationSpace &space);

/// Runs `body` for each iteration that falls to the running thread. Its counters are i32 or i64.
void forEachIteration(State &state, Builder &builder, const IterationSpace &space, Body body);

} // namespace ompjit::lowering::constructs
