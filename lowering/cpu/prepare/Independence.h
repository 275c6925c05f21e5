#pragma once

#include "lowering/cpu/analysis/Refusal.h"
#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// Tries to prove the iterations of a loop independent, with no help from a directive: it writes
/// only elements that the iteration's index selects, and reaches them by no other address.
///
///   do i = 1, n;  c(i, j) = c(i, j) + a(i, k) * b(k, j)      if c overlaps neither a nor b
///
/// Nothing if they are.
std::optional<Refusal> findDependence(llvm::Loop &loop, Analyses &analyses);

} // namespace ompjit::lowering::cpu
