// The memory that a kernel gets for itself: stack variables and blocks of the heap.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering {

/// An alloca, or a call that gives an address.
bool isOwnMemory(const llvm::Value &value);

bool calls(const llvm::Instruction &instruction, llvm::StringRef function);

/// Whether an instruction only informs the optimiser.
bool isHint(const llvm::Instruction &instruction);

/// What is done with such memory, and with the addresses that are computed from its own.
struct MemoryUses {
  explicit MemoryUses(llvm::Instruction &memory);

  llvm::SmallVector<llvm::Instruction *> accesses; ///< Loads, stores, copies and fills.
  llvm::SmallVector<llvm::Instruction *, 1> releases;
  llvm::SmallVector<llvm::Instruction *, 1> escapes; ///< Beyond these, the address is lost to view.
};

/// Points a load or store of `memory` at one of `count` copies that lie element beside element.
///
///   memory[k]    =>    copies[k * count + copy]
void interleaveAccess(llvm::Instruction &access, const llvm::Value &memory, llvm::Value *copies,
                      unsigned count, llvm::Value *copy);

} // namespace ompjit::lowering
