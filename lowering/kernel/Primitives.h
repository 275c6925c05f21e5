// Gives meaning to the `__ompjit_*` functions that devicelib/Context.h leaves to the target.
#pragma once

#include "lowering/targets/Target.h"

namespace ompjit::lowering {

/// Folds those that are constants of the target. On a GPU, also marks as convergent all that may
/// hold a barrier, so that no pass makes threads meet at different copies of it.
void foldTargetConstants(llvm::Module &module, const Target &target);

/// Notes in the image what the kernel needs of its device, and folds what depends on that.
void noteNeeds(llvm::Function &entry, llvm::TargetMachine &machine, Image &image);

/// Replaces the calls that remain with the target's instructions.
void expandPrimitives(llvm::Module &module, Target &target);

} // namespace ompjit::lowering
