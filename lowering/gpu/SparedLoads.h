// Two ways to skip loads that LLVM keeps, since on a CPU they would cost less than the branch. On a
// GPU the branch becomes a predicate, and each load is up to 32 sectors.
#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// Makes a loop remember what it loads under a condition from an address that does not change.
///
///   for j: if (near(j))                  for j: if (near(j)) {
///     f += x[j] - x[i]            =>       if (!loaded) { own = x[i]; loaded = true }
///                                          f += x[j] - own }
///
/// Where it is known beforehand whether the condition will ever hold, the loads go before the loop.
/// That is sound as nothing in the loop may write there or synchronise, and no address is read that
/// the loop would not read. Tells whether it changed anything. The new variables are left on the
/// stack.
bool loadInvariantsOnce(llvm::Function &function);

/// Loads only the side of a selection that the kernel's parameters choose. Runs after LLVM's
/// optimiser.
///
///   x = a[i]; y = b[i]                   if (flag) x = a[i]; if (!flag) y = b[i]
///   flag ? f(x) : g(y)            =>     flag ? f(x) : g(y)
///
/// The other side computes on poison, so it may hold nothing that could trap.
void skipUnselectedLoads(llvm::Function &entry);

} // namespace ompjit::lowering
