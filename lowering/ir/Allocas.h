// Where a kernel's stack variables stand.
#pragma once

#include "ompjit/Error.h"

#include "llvm/IR/Instructions.h"

namespace ompjit::lowering {

/// Moves each alloca of a fixed size to the very start of its function. It then has one slot
/// however often its construct runs, and no later split of the entry block can leave it behind.
void hoistAllocas(llvm::Module &module);

/// The invariant that each alloca of a fixed size is in its function's entry block, and that all
/// are in the target's address space.
Status checkAllocas(const llvm::Module &module);

/// Puts a stack variable in the place of a block of the heap, and erases that and its releases.
llvm::AllocaInst *replaceBlock(llvm::Instruction &block, uint64_t bytes, llvm::Align alignment,
                               llvm::ArrayRef<llvm::Instruction *> releases);

/// Puts `address` in the place of `variable`, and erases that.
void replaceVariable(llvm::AllocaInst &variable, llvm::Value *address);

/// Removes the saving and restoring of the stack, if no variable on it has a run-time size.
void dropStackMarks(llvm::Function &function);

} // namespace ompjit::lowering
