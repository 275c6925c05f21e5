#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Makes code raise just the floating-point exceptions that its source does, and round as the
/// current mode says.
///
///   fdiv %a, %b    =>    llvm.experimental.constrained.fdiv(%a, %b, dynamic, strict)
///
/// LLVM takes plain arithmetic to have no effect, so it computes it before the test that guards it,
/// or in lanes that are switched off. A constrained operation has one, and no pass may move it into
/// a path that would not have run it. Its loop therefore gets no lanes. Every function is marked
/// `strictfp`, which tells our own passes to add no arithmetic on reals, and to leave math to libm.
///
/// Runs after `pinMath`, and before any optimisation.
void constrainFloatingPoint(llvm::Module &module);

} // namespace ompjit::lowering
