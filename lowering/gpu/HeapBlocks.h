#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// Turns small blocks of the device's heap that no other thread can reach into stack variables.
/// Specialisation makes the sizes of private arrays constant, and a GPU interleaves its threads'
/// stacks, so that their accesses coalesce.
///
///   %t = arena_allocate(320) ... arena_release(%t)     =>     %t = alloca [320 x i8] ...
///
/// Runs after `spmdiseEntry`, when a region gets the leader's addresses through memory. True if it
/// changed anything.
bool moveBlocksOffHeap(llvm::Function &entry);

} // namespace ompjit::lowering
