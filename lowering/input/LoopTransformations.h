#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Applies `tile` and `unroll`, and turns canonical loops into plain ones. Afterwards every
/// `omp.loop_nest` is collapsed whole and has no tile sizes.
///
///   omp.loop_nest (%i, %j) tiles(8, 8) {        omp.loop_nest (%tileI) {
///     body                                =>      for %tileJ, for %i in tile, for %j in tile
///   }                                               body }
mlir::LogicalResult applyLoopTransformations(mlir::ModuleOp module);

} // namespace ompjit::lowering
