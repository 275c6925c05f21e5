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

/// Lets each block that is left in a loop use a place on the stack whenever it is small. It is
/// sound for the same reason, and comes after vectorisation, which can tell more of a plain
/// `malloc`.
///
///   %t = malloc(%n) ... free(%t)     =>     %t = %n is small ? %place : malloc(%n) ...
///                                           if (%n is not small) free(%t)
void spareSmallAllocations(llvm::Function &function);

} // namespace ompjit::lowering::cpu
