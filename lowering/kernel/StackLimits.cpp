#include "lowering/kernel/StackLimits.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {

/// A driver reserves the largest frame for every thread that the GPU can hold.
constexpr uint64_t largestOnStack = 16 << 10;

bool isOversized(const AllocaInst &variable) {
  return !variable.isStaticAlloca() ||
         *variable.getAllocationSize(variable.getDataLayout()) > largestOnStack;
}

bool sharesPrivateVariables(const Module &module) {
  return module.getFunction("ompjit_share_private") != nullptr;
}

bool maySpill(const Function &function, bool sharesStacks) {
  return any_of(instructions(function), [&](const Instruction &instruction) {
    const auto *variable = dyn_cast<AllocaInst>(&instruction);
    return variable && (isOversized(*variable) || (sharesStacks && !function.hasAddressTaken()));
  });
}

} // namespace ompjit::lowering
