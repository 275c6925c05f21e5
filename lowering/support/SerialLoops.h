// The ordinary loops of a region, which are only branches by the time that they reach `llvm`.
#pragma once

#include "mlir/Analysis/CFGLoopInfo.h"

namespace ompjit::lowering {

/// Calls `action` with the outermost loops of `region`.
void withSerialLoops(mlir::Region &region,
                     llvm::function_ref<void(llvm::ArrayRef<mlir::CFGLoop *>)> action);

/// A loop whose header compares a counter with a limit, as those of `scf.for` and `DO` do.
struct SerialBounds {
  static std::optional<SerialBounds> match(const mlir::CFGLoop &loop);

  mlir::Value first, limit;
};

} // namespace ompjit::lowering
