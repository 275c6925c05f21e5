#pragma once

#include "llvm/IR/Instruction.h"

namespace ompjit::lowering::cpu {

/// Why a loop cannot have lanes. `{0}` in the reason stands for the variable that `blame` touches,
/// or after "calls" for its callee.
struct Refusal {
  const char *reason;
  const llvm::Instruction *blame = nullptr;
};

} // namespace ompjit::lowering::cpu
