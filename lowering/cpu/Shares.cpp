#include "lowering/cpu/Shares.h"

#include "lowering/kernel/constructs/LoopPlan.h"
#include "lowering/kernel/facts/LoopFacts.h"

namespace ompjit::lowering::cpu {

void offerShares(mlir::ModuleOp module, const Variant &variant, Choices choices) {
  // Enough to even out a triangular loop, and few enough that a share stays long.
  constexpr unsigned shares = 16;
  if (variant.maxThreads != 1)
    return;
  module.walk([&](mlir::omp::LoopNestOp nest) {
    if (LoopFacts::of(nest).anyOrder && hidesItsGrid(nest, variant) &&
        hasNoLoopGrid(nest, {.narrow = variant.narrow, .anyLeague = true}))
      choices.take(&Tuning::shares, 1, {shares});
  });
}

} // namespace ompjit::lowering::cpu
