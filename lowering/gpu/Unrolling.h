#pragma once

#include "llvm/Analysis/LoopInfo.h"

namespace ompjit::lowering {

/// Asks LLVM to unroll loops fully where all the indices of a small private array then become
/// constants. The array can then live in registers, and not in local memory.
void unrollForRegisters(llvm::Function &function);

/// Asks LLVM to unroll short innermost loops a few times, so that several loads are in flight. Its
/// own cost model knows little of a GPU's memory.
void unrollShortLoops(llvm::Function &function);

/// Whether a loop is the source's own, and not one that shares iterations among a grid's threads.
bool mayBeUnrolled(const llvm::Loop &loop);

} // namespace ompjit::lowering
