// What the checks of `sim` need to know of a kernel's instructions.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Whether the result of `use`'s instruction is the used value, moved about unchanged.
bool forwards(const llvm::Use &use);
/// Whether `use` computes with its value, so that garbage there would change the outcome.
bool consumes(const llvm::Use &use);

/// The flags of an `abi::sim::Check` that say how an atomic or a fence orders memory.
uint32_t orderingFlags(const llvm::Instruction &instruction);

/// The loads and stores of `x = x + 1`, `if (y > x) x = y` and the like, where `x` has not just
/// been given a value.
llvm::DenseSet<const llvm::Instruction *> findUpdates(llvm::Function &function);

/// The functions of the device's heap.
llvm::SmallPtrSet<const llvm::Function *, 8> findAllocator(const llvm::Module &module);

} // namespace ompjit::lowering
