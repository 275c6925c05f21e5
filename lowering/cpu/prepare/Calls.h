#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Inlines what marked loops call, at any depth, since a call that is left costs a loop its lanes.
/// Runs before the optimiser has used any of a variant's constants, so all variants inline alike.
void inlineIntoMarkedLoops(llvm::Function &function);

} // namespace ompjit::lowering::cpu
