#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Sinks an ordinary loop that updates the same elements again and again inside the loop over those
/// elements, so that they can stay in registers. Each element sees its updates in the same order.
///
///   for k: for i:                      for each chunk of the k: for i: for k in that chunk:
///     c(i) += a(i, k) * b(k)     =>      c(i) += a(i, k) * b(k)
///
/// That is sound as the inner loop is proved independent and stores the same elements in every run.
/// Tells whether it changed anything.
bool sinkUpdatingLoops(llvm::Function &function);

} // namespace ompjit::lowering::cpu
