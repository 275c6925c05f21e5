#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering::lockstep {

/// A barrier in `entry` that the lanes of a wavefront may reach at different times, or null.
///
/// `s_barrier` counts wavefronts, whichever of their lanes are active. So it must not lie between a
/// branch that LLVM's uniformity analysis calls divergent and the point where that branch's lanes
/// are together again, nor in a cycle that they enter or go round apart.
const llvm::Instruction *findDivergentBarrier(llvm::Function &entry, llvm::TargetMachine &machine);

} // namespace ompjit::lowering::lockstep
