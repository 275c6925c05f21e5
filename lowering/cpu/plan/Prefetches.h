#pragma once

#include "lowering/cpu/analysis/Shapes.h"

namespace ompjit::lowering::cpu {

/// For some loads and stores, how many bytes ahead to fetch.
using Prefetches = llvm::DenseMap<llvm::Instruction *, llvm::Value *>;

/// Where the lanes walk down columns, each step of the inner loop needs a new cache line of every
/// array. The processor follows only a few such streams, and cannot run ahead past a long body.
///
///   for i in lanes: for k: ... a(i, k) ...    =>    ... prefetch a(i, k + 2); a(i, k) ...
///
/// A long innermost loop fetches ahead along its lanes. This computes the distances before the
/// loop that has the lanes.
Prefetches planPrefetches(const Shapes &shapes, Analyses &analyses);

} // namespace ompjit::lowering::cpu
