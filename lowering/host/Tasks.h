#pragma once

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Lowers explicit tasks to calls of libomp. Upstream refuses several of their clauses, and never
/// releases the private copies of a task that is cancelled before it starts.
///
///   omp.task private(%v) { body }    =>    %t = __kmpc_omp_task_alloc(@body)
///                                          copy %v, and each value that the body uses, into %t
///                                          %t.destructor = @dealloc
///                                          __kmpc_omp_task(%t)
class TaskLowering {
public:
  explicit TaskLowering(mlir::ModuleOp module) : layout(module), symbols(module) {}

  void lower(mlir::omp::TaskOp task);
  /// One with a clause becomes an empty task.
  void lower(mlir::omp::TaskwaitOp taskwait);

private:
  mlir::DataLayout layout;
  mlir::SymbolTable symbols;
};

} // namespace ompjit::lowering
