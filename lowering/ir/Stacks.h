#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// For code that runs on the host's threads. Moves large variables to the heap, and has each frame
/// touch its pages in order, so that an overflow faults and does not reach other memory.
///
///   %a = alloca i8, %n           %s = alloca i8, (%n is large ? 1 : %n)
///   ...                    =>    %a = %n is large ? allocate(%s, %n) : %s
///   ret                          ...
///                                if (it allocated) release(the frame's address); ret
///
/// A block lasts just as long as its place `%s` on the stack, also across `llvm.stackrestore`. This
/// runs after optimisation, which thus sees plain variables.
void guardStacks(llvm::Module &module);

} // namespace ompjit::lowering
