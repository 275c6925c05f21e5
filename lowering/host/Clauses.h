// The data-sharing clauses of host constructs, as plain code.
#pragma once

#include "lowering/host/Libomp.h"
#include "lowering/support/Privatise.h"
#include "lowering/support/Reduce.h"

namespace ompjit::lowering {

/// A construct's private copies, of which those in an `allocate` clause come from its allocators.
class HostCopies {
public:
  /// `storage` places the other copies; by default they are on the stack. Removes both clauses.
  HostCopies(Builder &builder, mlir::Operation *construct, PrivateCopies::Storage storage = {});
  void release(Builder &builder) const;

private:
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> blocks; ///< Each with its allocator.
  PrivateCopies copies;
};

/// Private copies of reduction variables, which are combined into their originals under one lock.
///
/// A task's `in_reduction` may name a copy of an enclosing task or thread, which is updated without
/// the lock and may end first. So each thread has a chain of the copies that are live on its stack,
/// by which a task that is being created finds the variable that they all reduce into.
class LockedReduction {
public:
  /// Makes the copies and puts them in place of the items' block arguments. A `task_reduction` has
  /// no copy and only joins the chain. Tasks may take part if `isChained`.
  LockedReduction(Builder &builder, llvm::ArrayRef<ReductionItem> items, bool isChained,
                  bool makesCopies = true);
  void finish(Builder &builder) const;

  /// What a task that is created here must combine its part of `item` into.
  static mlir::Value findRoot(Builder &builder, ReductionItem item);

private:
  llvm::SmallVector<ReductionItem> items;
  mlir::Value outerChain;
};

/// All that one thread makes when it enters a construct other than a task, and ends when it leaves.
class ThreadData {
public:
  /// Leaves a plain `reduction` clause to upstream's translation if that `canReduceUpstream`.
  ThreadData(Builder &builder, mlir::Operation *construct, bool canReduceUpstream);
  void finish(Builder &builder) const;

private:
  HostCopies copies;
  std::optional<LockedReduction> reduction;
};

std::optional<mlir::omp::ReductionModifier> reductionModifierOf(mlir::Operation *construct);

} // namespace ompjit::lowering
