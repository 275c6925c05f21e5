#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Expands the atomics that the GPU has no instruction for, ahead of the back end. That would start
/// each loop with a plain load, which races with the other threads' updates.
///
///   atomicrmw add i8 %p, 1    =>    %old = load atomic i32 %word, monotonic
///                                   loop: cmpxchg %word, %old, ...
void expandSwapLoops(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace ompjit::lowering
