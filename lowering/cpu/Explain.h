// What `ompjit explain` says of a CPU's loops.
#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering::cpu {

/// Remarks on each loop that LLVM's vectoriser has just made, and tells the most lanes of any.
unsigned explainLlvmLanes(llvm::Module &module);

} // namespace ompjit::lowering::cpu
