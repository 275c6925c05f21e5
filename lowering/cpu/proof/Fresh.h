#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// Whether nothing passes through a stack array from one iteration of `loop` to another, or to the
/// code around it. Each iteration may then have a copy of its own.
///
///   do k = 1, 32;  w(k) = ...                 do k = 2, 32;  w(k) = w(k - 1) + ...
///   do k = 2, 32;  ... = w(k - 1)             ... = w(1)
///   holds                                     does not
///
/// It follows one iteration through its inner loops, trip by trip, and keeps the set of elements
/// that are written on every path. So subscripts and bounds may have any form if the variant's
/// constants decide them. A subscript that they do not decide may be that of any element. If the
/// bounds depend on one unknown, such as a column's depth, it tries each value that fits the array.
bool isFreshInEachIteration(llvm::AllocaInst &memory, llvm::Loop &loop, Analyses &analyses);

} // namespace ompjit::lowering::cpu
