// What a program can know about which thread runs which iteration.
#pragma once

#include "lowering/kernel/facts/Obstacle.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering::facts {

/// A loop nest and the constructs that share it out.
struct SharedLoop {
  explicit SharedLoop(mlir::omp::LoopNestOp nest);

  bool isShared() const { return distribute || wsloop; }
  /// Whether a clause says that the loop is dealt out in the same way each time.
  bool isStatic();
  /// Whether any clause says who runs what.
  bool hasSchedule();

  mlir::omp::LoopNestOp nest;
  mlir::Operation *outermost; ///< Of its wrappers.
  mlir::omp::DistributeOp distribute;
  mlir::omp::WsloopOp wsloop;
  mlir::omp::SimdOp simd;
  /// The `parallel` or `teams` whose threads share it. Null if that is in another function.
  mlir::Operation *scope = nullptr;
};

class Order {
public:
  Order(mlir::ModuleOp module, const Variant &variant, const PointsTo &pointsTo);

  /// Fails if anything in the kernel tells its threads apart, or makes one wait for another.
  const Verdict &isAnonymous() const { return identifies; }

  /// Whether the program knows how many threads or teams there are, or could.
  bool knowsCounts() const { return knownCounts; }

  /// Fails if the clauses, the control variables or the nesting let the program name two iterations
  /// that one thread is sure to run.
  Verdict isFree(SharedLoop loop) const;

  /// Whether the loop is not free merely as the program could know who runs what. Nothing in it
  /// asks for an order.
  bool isOnlyKnown(SharedLoop loop) const;

  /// Whether another loop may count on a thread running the same iterations of a static one. That
  /// shows in shared memory only where no barrier comes between them.
  bool pairsStaticLoops() const { return staticWithoutWait; }

private:
  Verdict asksForNoOrder(SharedLoop loop) const;
  Verdict mayHaveOneThread(SharedLoop loop) const;
  Verdict keepsChunks(SharedLoop loop) const;

  const Variant &variant;
  Verdict identifies;
  bool knownCounts;
  bool staticWithoutWait = false;
  llvm::DenseSet<mlir::Operation *> nestedRegions;
};

} // namespace ompjit::lowering::facts
