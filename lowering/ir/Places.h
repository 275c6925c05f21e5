#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Makes the constants by which the checks of `sim` know where in the source they stand.
class Places {
public:
  explicit Places(llvm::Module &module) : module(module) {}

  /// The value of an `abi::sim::Place`. If `variable` is empty, it names what a load or store
  /// accesses.
  llvm::Constant *of(const llvm::Instruction &instruction, llvm::StringRef variable = "");
  /// The address of a C string, or null for an empty one.
  llvm::Constant *text(llvm::StringRef string);
  /// The address of a new constant that holds `value`.
  llvm::Constant *add(llvm::Constant *value);

private:
  llvm::Module &module;
  llvm::StringMap<llvm::Constant *> texts;
};

} // namespace ompjit::lowering
