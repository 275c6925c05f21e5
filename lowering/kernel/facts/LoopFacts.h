// What OpenMP lets the compiler do with each loop of a kernel. This is the only place that decides
// it: later steps read these facts, and rely on nothing else that they do not prove.
#pragma once

#include "abi/Kernel.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Each starts false and has to be shown, so a loop without facts runs exactly as written.
struct LoopFacts {
  /// The running thread's iterations may run in any order, or at once. The program cannot know of
  /// two that the same thread runs them, and the thread keeps no state. So each might have had a
  /// thread of its own, and two that met in shared memory would be a race. What an iteration finds
  /// in private memory that it has not written is undefined.
  bool anyOrder = false;
  /// Any team and thread may run any iteration, whatever the clauses say.
  bool anySchedule = false;
  /// The innermost loop is `simd`, and has no dependence that only the order of its statements
  /// would keep. Its iterations may run in lanes, in their order.
  bool lockstep = false;
  /// Each lane may accumulate in a copy of its own.
  bool plainReductions = false;
  /// So may the iterations of an ordinary loop inside, since only the reductions' own operators
  /// change the copies. OpenMP leaves the order of those open even on one thread.
  bool associativeReductions = false;
  /// All that an iteration does is plain to see, so a proof may yet show that none needs another.
  bool knownEffects = false;
  /// Nothing in the kernel tells its threads apart, or makes one wait for another.
  bool anonymous = false;

  static LoopFacts of(mlir::omp::LoopNestOp nest);
  void attachTo(mlir::omp::LoopNestOp nest) const;
};

/// Attaches its facts to each loop, and explains those that it cannot show. It works on the `omp`
/// ops, while the clauses still say what is private and who runs what.
void findLoopFacts(mlir::ModuleOp module, const Kernel &kernel, const Variant &variant);

} // namespace ompjit::lowering
