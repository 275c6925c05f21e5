// The reduction clauses, and the regions of their declarations.
#pragma once

#include "lowering/support/Builder.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

enum class ReductionClause { Reduction, InReduction, TaskReduction };

/// One item of a reduction clause.
struct ReductionItem {
  mlir::omp::DeclareReductionOp declaration;
  bool byReference;
  mlir::Value original;
  mlir::Value copy; ///< What the construct's body accumulates in.
};

/// The items of a construct's clause, with its block arguments as the copies.
llvm::SmallVector<ReductionItem> reductionsOf(mlir::Operation *construct,
                                              ReductionClause clause = ReductionClause::Reduction);

/// Whether an item is a value of at most two words, such as a complex, that is passed as it is.
bool isSmallValue(ReductionItem item);

/// Removes the clause. Uses of its block arguments that are left become uses of the originals.
void removeReductions(mlir::Operation *construct,
                      ReductionClause clause = ReductionClause::Reduction);

/// `*into = *into op *from`
void combine(Builder &builder, ReductionItem item, mlir::Value into, mlir::Value from);

/// Runs the declaration's `cleanup` region, if it has one, on a private copy.
void cleanUp(Builder &builder, ReductionItem item, mlir::Value copy);

} // namespace ompjit::lowering
