#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Turns each short `memcpy`, `memmove` and `memset` in a marked loop into loads and stores of the
/// elements that the rest of the kernel sees in that memory. These can run in lanes. A long one to
/// or from private memory becomes a loop.
///
///   memcpy(&new[i], &old[i], 8)    =>    x = old[i].x; y = old[i].y; new[i].x = x; new[i].y = y
///
/// Short copies to the heap are expanded anywhere. That is where an array reduction keeps its
/// descriptor, whose fields can then be followed to the loop.
void expandCopies(llvm::Function &function);

} // namespace ompjit::lowering::cpu
