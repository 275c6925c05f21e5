// From the number of an iteration of a collapsed nest to the counters of its loops.
#pragma once

#include "lowering/kernel/constructs/Schedules.h"

namespace ompjit::lowering::constructs {

/// The counters of iteration `index`.
llvm::SmallVector<mlir::Value> toCounters(Builder &builder, mlir::Value index,
                                          llvm::ArrayRef<mlir::Value> extents);

/// Goes through iterations `begin`, `begin + stride`, ... of a nest that has some. The counters
/// advance by addition with carry, so the loop itself never divides.
class Odometer {
public:
  Odometer(Builder &builder, llvm::ArrayRef<mlir::Value> extents, mlir::Value begin,
           mlir::Value stride);

  /// Runs the current iteration and moves to the next.
  void visit(Builder &builder, Body body);

private:
  llvm::ArrayRef<mlir::Value> extents;
  llvm::SmallVector<mlir::Value> steps, slots;
};

/// Runs iterations `begin`, `begin + stride`, ... below `end`. Gives the branch that closes the
/// loop.
mlir::Operation *walk(Builder &builder, llvm::ArrayRef<mlir::Value> extents, mlir::Value begin,
                      mlir::Value end, mlir::Value stride, Body body);

} // namespace ompjit::lowering::constructs
