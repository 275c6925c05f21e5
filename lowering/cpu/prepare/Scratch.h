#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Stops a private scalar that is assigned on only some paths from seeming to carry a value from
/// one marked iteration to the next.
///
///   for i: t = phi(undef, t'); if (c) t' = ...     =>     for i: t = 0; if (c) t' = ...
///
/// Any iteration could be its thread's first, so none may rely on what is left in `t`, unless other
/// state tells it so. A nest with any other state is left alone.
void resetScratchScalars(llvm::Function &function);

} // namespace ompjit::lowering::cpu
