#pragma once

#include "lowering/support/Builder.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Of the construct's private variable `index`. Null if the name is wrong.
mlir::omp::PrivateClauseOp privatiserOf(mlir::Operation *construct, unsigned index,
                                        const mlir::SymbolTable &symbols);

/// Whether a privatiser does no more than copy its variable's bits.
bool copiesBits(mlir::omp::PrivateClauseOp privatiser);

/// Whether a privatiser calls only what allocates and assigns, and so sets no default values.
bool onlyAllocates(mlir::omp::PrivateClauseOp privatiser);

/// Takes one variable out of its `private` clause, so that the construct uses the original.
void sharePrivate(mlir::BlockArgument copy);

/// Runs a privatiser's `init` and `copy` on `storage`, or on a stack slot if that is null.
mlir::Value makePrivateCopy(Builder &builder, mlir::omp::PrivateClauseOp privatiser,
                            mlir::Value original, mlir::Value storage);

/// The private copies of one construct, made by inlining its privatisers.
///
///   omp.x private(@p %v -> %mine) { body }    =>    %mine = alloca; init(%v); copy(%v)
///                                                   body
///                                                   dealloc(%mine)
class PrivateCopies {
public:
  /// Memory for the copy of `original`, or null for a stack slot.
  using Storage = llvm::function_ref<mlir::Value(mlir::omp::PrivateClauseOp, mlir::Value original)>;

  /// Makes the copies at the builder's position, puts them in place of the clause's block
  /// arguments, and removes the clause from `construct`.
  PrivateCopies(Builder &builder, mlir::Operation *construct, Storage storage = {});

  /// Runs each `dealloc` at the builder's position. Call it once for each way out.
  void release(Builder &builder) const;

private:
  llvm::SmallVector<std::pair<mlir::omp::PrivateClauseOp, mlir::Value>> copies;
};

/// Applies the `private` clause at the start of the construct's region, and releases the copies at
/// each exit. For a construct whose region takes ordinary code: not a loop wrapper or `sections`.
void privatiseInside(mlir::Operation *construct);

} // namespace ompjit::lowering
