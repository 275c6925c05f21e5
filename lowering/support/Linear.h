#pragma once

#include "lowering/support/Builder.h"

namespace ompjit::lowering {

/// The variables of the `linear` clauses round one loop nest.
class LinearVariables {
public:
  /// Reads the start values of a `wsloop`'s or `simd`'s variables at the builder's position, puts
  /// private copies in their place, and removes the clause.
  void add(Builder &builder, mlir::Operation *wrapper);

  bool empty() const { return variables.empty(); }
  /// Gives the copies their values for an iteration, counted from 0 as an i64.
  void begin(Builder &builder, mlir::Value iteration) const;
  /// Copies them to the originals if the iteration was the last of `count`.
  void end(Builder &builder, mlir::Value iteration, mlir::Value count) const;

private:
  struct Variable {
    mlir::Value original, copy, start, step;
  };
  llvm::SmallVector<Variable> variables;
};

} // namespace ompjit::lowering
