#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Optimises a CPU kernel whose calls are inlined, whose scalars are in SSA form and whose constant
/// slots are folded. Runs SIMD lanes across the loops that Markers.h describes, and removes every
/// marker, also at level 0.
void optimiseForCpu(llvm::Module &module, llvm::TargetMachine &machine, int optLevel);

} // namespace ompjit::lowering
