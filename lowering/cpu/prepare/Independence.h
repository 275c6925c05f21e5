#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// Whether the iterations of an ordinary loop are independent: it writes only elements that the
/// iteration's index selects, and reaches them by no other address.
///
///   do i = 1, n;  c(i, j) = c(i, j) + a(i, k) * b(k, j)      if c overlaps neither a nor b
bool provesIndependent(llvm::Loop &loop, Analyses &analyses);

} // namespace ompjit::lowering::cpu
