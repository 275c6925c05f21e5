#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Spends compile time only where run time can repay it, in a program that has a `main`.
///
/// - A function whose whole run is provably short, over all its calls, is marked `optnone`.
/// - So is a large one that only drives kernels: it has an offloading construct in each innermost
///   loop, and few instructions for each construct.
/// - A loop that is entered only a few times is not unrolled or interleaved, only vectorised.
///
/// Scalars must be in SSA form, so that trip counts can be read. Tells whether any function is left
/// to optimise.
bool rationEffort(llvm::Module &module);

} // namespace ompjit::lowering
