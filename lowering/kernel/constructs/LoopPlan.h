#pragma once

#include "abi/Kernel.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// How a GPU's threads should take the independent iterations of a nest. It travels from planning
/// to construct lowering as attributes of the wrapper around the nest.
struct LoopPlan {
  llvm::SmallVector<int> order; ///< The nest's loops, slowest first. Empty for the source's order.
  unsigned batch = 1;           ///< Iterations whose loads a thread should issue together.
  unsigned tileWidth = 0;       ///< Of a team's tile of the two fastest loops; 0 for no tiles.
  bool transposes = false;      ///< Some loads of a tile should pass through team memory.

  static LoopPlan of(mlir::omp::LoopNestOp nest);
  void attachTo(mlir::omp::LoopNestOp nest) const;
};

/// Whether the grid can be as large as `nest` asks: every team, or every thread, that is launched
/// shares the loop, and no reduction wants few teams.
bool hasNoLoopGrid(mlir::omp::LoopNestOp nest, const Variant &variant);

/// Whether nothing that the kernel of `nest` computes could show its number of teams or threads.
bool hidesItsGrid(mlir::omp::LoopNestOp nest, const Variant &variant);

/// Asks construct lowering for the form of `nest` that planning reads.
void setProbed(mlir::omp::LoopNestOp nest, unsigned id);
std::optional<unsigned> probedAs(mlir::omp::LoopNestOp nest);

} // namespace ompjit::lowering
