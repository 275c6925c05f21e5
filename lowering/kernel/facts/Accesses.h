// What a piece of a kernel reads before it has written it, and what it writes.
#pragma once

#include "lowering/kernel/facts/PointsTo.h"

#include "llvm/ADT/MapVector.h"

#include <map>

namespace ompjit::lowering::facts {

/// One op's own use of memory.
struct Access {
  mlir::Value address;
  bool reads = false, writes = false;
  bool isDeep = false; ///< It may follow the pointers that it finds there.
  uint64_t bytes = 0;  ///< If it always touches just so many.
};

/// Nothing for a call of one of the module's functions, and for a construct around other code.
llvm::SmallVector<Access, 2> accessesOf(mlir::Operation *op, const PointsTo &pointsTo);

/// The objects that an access may touch.
Objects objectsOf(const Access &access, const PointsTo &pointsTo);

/// Each object comes with an op to blame.
struct Summary {
  llvm::MapVector<Object, mlir::Operation *> exposed; ///< May be read before it is overwritten.
  llvm::MapVector<Object, mlir::Operation *> written;
  Objects overwritten; ///< As a whole, on every path.
};

/// The classic analysis of upward-exposed reads, through nested constructs and calls. Only a store
/// of a whole scalar overwrites, so the reads of an array always count as exposed.
class Summaries {
public:
  Summaries(mlir::ModuleOp module, const PointsTo &pointsTo);

  /// One run of `op`, with all that it holds or calls.
  Summary of(mlir::Operation *op);
  /// One run of a region. For a loop nest, that is one iteration.
  const Summary &of(mlir::Region &region);
  /// What runs after `op`, to the end of its region.
  Summary after(mlir::Operation *op);
  /// Making the private copies of `construct`.
  Summary ofCopies(mlir::Operation *construct);

private:
  Summary flow(mlir::Block *block, mlir::Block::iterator first);
  void apply(mlir::Operation *op, Summary &summary);
  void apply(const Access &access, mlir::Operation *op, Summary &summary);
  void applyCall(mlir::Region &callee, mlir::ValueRange arguments, Summary &summary);
  void applyCopies(mlir::Operation *construct, Summary &summary);
  /// Within a function or recipe, what a parameter points to is an object of its own, for which
  /// each call puts its argument's.
  Objects placesOf(mlir::Value address);
  std::optional<Object> wholeObjectAt(mlir::Value address);
  uint64_t sizeOf(Object object);

  const PointsTo &pointsTo;
  mlir::DataLayout layout;
  std::vector<mlir::Value> parameters; ///< Their objects are numbered after the real ones.
  llvm::DenseMap<mlir::Value, Object> parameterObjects;
  std::map<mlir::Region *, Summary> known;
  llvm::DenseSet<mlir::Region *> unfinished;
};

} // namespace ompjit::lowering::facts
