// The memory that a kernel gets for itself: stack variables and blocks of the heap.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering {

/// An alloca, or a call that gives an address.
bool isOwnMemory(const llvm::Value &value);

bool calls(const llvm::Instruction &instruction, llvm::StringRef function);

/// Whether an instruction only informs the optimiser.
bool isHint(const llvm::Instruction &instruction);

/// Whether it saves or restores the stack.
bool isStackMark(const llvm::Instruction &instruction);

/// What is done with such memory, and with the addresses that are computed from its own.
struct MemoryUses {
  explicit MemoryUses(llvm::Instruction &memory);

  llvm::SmallVector<llvm::Instruction *> accesses; ///< Loads, stores, copies and fills.
  llvm::SmallVector<llvm::Instruction *, 1> releases;
  llvm::SmallVector<llvm::Instruction *, 1> escapes; ///< Beyond these, the address is lost to view.
};

/// How many bytes into `memory` a load or store of it lies.
llvm::Value *offsetInto(const llvm::Value &memory, llvm::Instruction &access,
                        llvm::IRBuilderBase &builder);

/// Points a load or store at one of `count` copies that lie element beside element. It is `offset`
/// bytes into its copy, and within one element.
///
///   memory[k]    =>    copies[k * count + copy]
void interleaveAccess(llvm::Instruction &access, llvm::Value *offset, uint64_t elementSize,
                      llvm::Value *copies, unsigned count, llvm::Value *copy);

} // namespace ompjit::lowering
