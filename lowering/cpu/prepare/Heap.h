#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Turns small blocks of the heap whose address goes nowhere into stack variables. Specialisation
/// makes the sizes of private arrays and temporaries constant, and each lane can then have a copy.
///
///   %t = malloc(320) ... free(%t)     =>     %t = alloca [320 x i8] ...
///
/// That is sound as no pointer to the block can outlive the next run of its `malloc`, in a function
/// that does not recurse. A stack of fixed size then needs no saving and restoring either.
void moveBlocksToStack(llvm::Function &function);

} // namespace ompjit::lowering::cpu
