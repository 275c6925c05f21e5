// The declared reductions of a function, traced from their markers into its loops.
#pragma once

#include "lowering/ir/Analyses.h"

#include "llvm/ADT/MapVector.h"

namespace ompjit::lowering::cpu {

struct Reduction {
  llvm::CallInst *start, *end;
  /// In the header of the nest's innermost loop: the value, or each of its fields.
  llvm::SmallVector<llvm::PHINode *, 2> running;
};

struct ArrayReduction {
  llvm::CallInst *start, *end;
  llvm::Instruction *memory;
  llvm::SmallVector<llvm::Instruction *> accesses; ///< In the nest.
};

struct Reductions {
  llvm::SmallVector<Reduction> values;
  llvm::SmallVector<ArrayReduction> arrays;
};

/// By the loop whose iterations may take accumulators in turn. The others are left out.
llvm::MapVector<llvm::Loop *, Reductions> findReductions(llvm::Function &function,
                                                         Analyses &analyses);

} // namespace ompjit::lowering::cpu
