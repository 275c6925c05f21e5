#pragma once

#include "lowering/cpu/analysis/Refusal.h"
#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// Marks each loop whose iterations `findDependence` shows not to meet. That is the only way to
/// lanes for an ordinary loop, and for a shared one whose order the program may know.
///
/// Where a proof rests on strides or addresses that the variant does not fix, the nest is entered
/// through a check, and a copy without marks stands by:
///
///                                       if (8 * n <= stride of a)
///   for i: for k: a(i, k) = ...    =>     for i, marked: for k: a(i, k) = ...
///                                       else for i: for k: a(i, k) = ...
///
/// Tells whether it made such a copy. Loops must be rotated and in LCSSA form.
bool proveLoops(llvm::Function &function);

/// Why `proveLoops` has not marked `loop`, if that is a matter of memory.
std::optional<Refusal> whyNotProven(llvm::Loop &loop, Analyses &analyses);

} // namespace ompjit::lowering::cpu
