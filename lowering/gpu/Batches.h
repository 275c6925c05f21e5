#pragma once

#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Turns an iteration's short loops into straight code. Planning counts the loads that this shows,
/// and a batch gathers them.
constexpr llvm::StringLiteral straightening =
    "function(loop-mssa(loop-rotate),loop(indvars,loop-unroll-full),sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg)";

/// Moves the leading loads of a batch's iterations to its start, so that they wait for memory
/// together, and removes the markers.
///
///   x = a[i]; b[i] = f(x)                x = a[i]; y = a[j]
///   y = a[j]; b[j] = f(y)         =>     b[i] = f(x); b[j] = f(y)
///
/// Only loads of mapped memory move, which no other iteration may write. Nothing else changes its
/// order, so a reduction keeps its bits. Runs once the entry's parameters have their `noalias`.
void gatherLoads(llvm::Function &entry, llvm::TargetMachine &host);

} // namespace ompjit::lowering
