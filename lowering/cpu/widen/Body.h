#pragma once

#include "lowering/cpu/analysis/CountedLoop.h"
#include "lowering/cpu/widen/LoadsAndStores.h"

namespace ompjit::lowering::cpu {

/// Emits one copy of a loop's body for the active lanes of `lanes`, of which there is at least one.
///
/// A branch on which the lanes agree stays a branch. Past any other, both sides run, each under a
/// mask, and are skipped if no lane needs them. An inner loop runs until its last lane has left.
///
///   if (x[i] > 0)              m = x[i..] > 0
///     y = f(x[i])       =>     if (any(m)) y' = f(x[i..])
///   z[i] = y                   z[i..] = m ? y' : y
void emitBody(const CountedLoop &counted, llvm::LoopInfo &loops, Lanes &lanes, LaneMemory &memory);

} // namespace ompjit::lowering::cpu
