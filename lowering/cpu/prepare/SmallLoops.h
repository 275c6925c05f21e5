// Which short loops are unrolled, and when.
#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

constexpr uint64_t smallArrayBytes = 512;

/// Asks LLVM to unroll the short loops that walk over small private arrays, whole nests at a time
/// and past its usual limits. The elements then become scalars, and so registers.
///
///   for m in 1..3: for n in m..3: t(m, n) = ...    =>    t11 = ...; t12 = ...; ...; t33 = ...
///
/// Tells whether it asked for any.
bool markSmallLoops(llvm::Function &function);

/// Keeps LLVM from unrolling a short loop that computes a row of a larger array, as in the products
/// of a finite element. One vector may hold the whole row, which is known only once the cost model
/// has compared that with lanes in the loops around it.
void keepShortRows(llvm::Function &function);

/// Whether `keepShortRows` has kept this loop.
bool isKeptRow(const llvm::Loop &loop, Analyses &analyses);

/// Unrolls the kept loops but those that have these headers. Tells whether there were any, which
/// leaves the analyses stale.
bool unrollRowsExcept(llvm::ArrayRef<llvm::BasicBlock *> chosen, Analyses &analyses);

} // namespace ompjit::lowering::cpu
