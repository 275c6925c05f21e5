// The instructions at which the lanes of an AMD wavefront wait.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering::lockstep {

enum class Wait {
  None,
  Pause,   ///< One trip of a loop that waits for another thread.
  Shuffle, ///< For the rest of the wavefront.
  Call,    ///< Of a function that holds a shuffle or a barrier, and could not be inlined.
  Barrier, ///< For the rest of the team.
};

/// Tells them apart, in one module.
class Waits {
public:
  explicit Waits(llvm::Module &module);

  Wait kindOf(const llvm::Instruction &instruction) const;
  /// Whether `block` has a wait of this kind.
  bool has(const llvm::BasicBlock &block, Wait kind) const;

  /// The functions that lead to a shuffle or a barrier, and those that lead to a pause.
  const llvm::SetVector<llvm::Function *> meeting, pausing;
};

} // namespace ompjit::lowering::lockstep
