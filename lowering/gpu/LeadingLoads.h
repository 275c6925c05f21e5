// The loads that an iteration of a loop with the fact `anyOrder` could make before it starts.
#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::gpu {

/// The loads of mapped memory that the iteration which starts at `marker` is sure to make, of what
/// it has not written itself. No other iteration may write that memory. The search ends at the next
/// call of the marker's function.
llvm::SmallVector<llvm::LoadInst *> findLeadingLoads(llvm::CallInst &marker, Analyses &analyses);

/// Moves arithmetic up to a place from which it is sure to be reached, so nothing is speculated.
class Hoister {
public:
  Hoister(llvm::Instruction &place, llvm::DominatorTree &dominators)
      : place(place), dominators(dominators) {}

  /// False if `value` needs anything but arithmetic from after that place.
  bool makeAvailable(llvm::Value *value);

private:
  llvm::Instruction &place;
  llvm::DominatorTree &dominators;
  llvm::SmallPtrSet<llvm::Instruction *, 16> stuck; ///< Tried before, and still after the place.
};

/// Erases the calls of a marker function, whose results must be unused, and the function.
void eraseMarker(llvm::Module &module, llvm::StringRef name);

} // namespace ompjit::lowering::gpu
