// Where lanes lie far apart in memory but an inner loop walks along each of them, several of its
// iterations at once make short, contiguous runs. Those are loaded whole and transposed.
#pragma once

#include "lowering/cpu/analysis/Shapes.h"

namespace ompjit::lowering::cpu {

/// Whether unrolling the loop of `access` would make such runs of it.
bool runsAlongInnerLoop(llvm::Instruction &access, const Shapes &shapes, Analyses &analyses);

///   for k: t += a(k, i)    =>    for k step 4: t += a(k, i); ...; t += a(k + 3, i)
///                                for the k that are left: t += a(k, i)
///
/// Tells whether it changed anything, which leaves the analyses stale.
bool unrollAlongLanes(llvm::Loop &loop, Analyses &analyses);

/// Makes `count` copies of a loop's body. Tells whether a loop is left.
bool unroll(llvm::Loop &loop, unsigned count, Analyses &analyses);

} // namespace ompjit::lowering::cpu
