// What can be told about the integers in subscripts, and about what lies between two ops.
#pragma once

#include "mlir/IR/Operation.h"

#include <optional>

namespace ompjit::lowering::arrays {

/// A constant, plus multiples of values that cannot be taken apart further.
struct Sum {
  void add(mlir::Value value, int64_t factor);

  llvm::SmallVector<std::pair<mlir::Value, int64_t>, 2> terms;
  int64_t constant = 0;
};

std::optional<int64_t> constantOf(mlir::Value value);

/// Whether `op`, or an op in it, may change or free memory other than Flang's own temporaries.
bool mayWrite(mlir::Operation *op);

/// Compares values as the loops of one array statement see them. Both tests suppose that the loops
/// do not change what they load from a fixed address; the load's own dependences show if they do.
class LoopValues {
public:
  explicit LoopValues(mlir::Operation *nest) : nest(nest) {}

  bool isInvariant(mlir::Value value) const;

  /// Whether two values are computed alike, from memory that has not changed in between.
  bool areEqual(mlir::Value a, mlir::Value b) const;

private:
  bool isUnchangedBetween(mlir::Operation *a, mlir::Operation *b) const;

  mlir::Operation *nest;
};

} // namespace ompjit::lowering::arrays
