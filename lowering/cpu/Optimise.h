#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Keeps what is known about a kernel's 32-bit indices. Runs before the first instruction
/// combining, which would narrow them and forget that they cannot wrap.
void prepareForCpu(llvm::Module &module, llvm::TargetMachine &machine);

/// Optimises a CPU kernel whose calls are inlined, whose scalars are in SSA form and whose constant
/// slots are folded. Runs SIMD lanes across the loops that Markers.h describes, and removes every
/// marker, also at level 0.
void optimiseForCpu(llvm::Module &module, llvm::TargetMachine &machine, int optLevel);

} // namespace ompjit::lowering
