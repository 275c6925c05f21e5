#pragma once

#include "lowering/cpu/analysis/Processor.h"
#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// Gives each declared reduction a fixed number of accumulators, which iterations take in turn.
///
///   s = start(sofar, identity)            parts[0] = sofar; parts[1..N) = identity
///   for i in [begin, end)          =>     for i in [begin, end)
///     s += f(i)                             parts[(i - begin) % N] += f(i)
///   total = end(s, combine)               total = parts, folded in halves
///
/// Each element of a small array gets as many, beside one another.
///
/// Only reductions that the loop's facts call plain have markers, so nothing sees a running value.
/// This alone decides the order of the arithmetic, from nothing that specialisation reveals. Every
/// variant then gives the same bits, whichever loop gets the lanes and however many it gets.
void spreadReductions(llvm::Function &function, const Processor &processor);

/// How many accumulators `memory` holds for the iterations of `loop`, or 0 if it is something else.
unsigned accumulatorsFor(const llvm::Instruction &memory, const llvm::Loop &loop);

} // namespace ompjit::lowering::cpu
