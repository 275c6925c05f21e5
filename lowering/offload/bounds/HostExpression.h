// The host code from which Flang computes one `host_eval` operand of a target.
#pragma once

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "llvm/ADT/SetVector.h"

namespace ompjit::lowering {

struct HostExpression {
  enum Place : uint8_t {
    /// It reads only what the kernel gets by value, so the device would compute the same.
    Host,
    /// It reads mapped data at `sources`. The host may too, whatever stale values lie there.
    Either,
    /// The host must not evaluate it: it could trap on stale values, reads device memory or what a
    /// task is yet to write, or is too involved to tell what it reads.
    Device,
  };

  /// Analyses `value`, an operand of `target` in HLFIR.
  static HostExpression of(mlir::Value value, mlir::omp::TargetOp target,
                           mlir::SymbolTableCollection &symbols);

  Place place = Host;
  llvm::SmallVector<mlir::Operation *> ops; ///< In their order.
  /// Integers that it takes as they are: by-value scalars, and what fixed an array's shape when the
  /// array was declared.
  llvm::SmallSetVector<mlir::Value, 4> inputs;
  /// Each variable that it names, and the same variable in the target region.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> variables;
  llvm::SmallVector<mlir::Value> sources;
};

} // namespace ompjit::lowering
