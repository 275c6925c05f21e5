#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Stops a private scalar that is assigned on only some paths from seeming to carry a value from
/// one marked iteration to the next.
///
///   for i: t = phi(undef, t'); if (c) t' = ...     =>     for i: t = 0; if (c) t' = ...
///
/// It is sound because of the loop's facts: what an iteration finds in private memory that starts
/// undefined is undefined for it too. Tells whether it changed anything.
bool resetScratchScalars(llvm::Function &function);

} // namespace ompjit::lowering::cpu
