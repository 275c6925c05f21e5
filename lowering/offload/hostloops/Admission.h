// Which of the host's parallel regions could not tell that they run as a kernel.
#pragma once

#include "lowering/offload/Closure.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// What the host must see to before it launches a region.
struct Admission {
  /// It may wait for other threads, or take a lock. A kernel has locks of its own, and reads its
  /// invariants early, so it must not run beside the threads of an enclosing region.
  bool synchronises = false;
  bool hasAtomics = false;
  /// `omp_get_num_threads`, if it calls that. The engine notes the host's calls of it.
  mlir::LLVM::LLVMFuncOp countsThreads;
};

/// Nothing if the region must stay host code. It then says why at each of the region's loops.
std::optional<Admission> admit(mlir::omp::ParallelOp parallel, const Closure &closure);

} // namespace ompjit::lowering
