#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Puts a call of `sim`'s checker, with the source line, before each access to memory that is not
/// plainly the thread's own, and before each barrier and each growth of the stack.
///
///   %v = load %p                %origin = call @load(@check.1, %p, 8)
///                               %v = load %p
///   store %v, %q         =>     call @store(@check.2, %q, 8, %origin, <a copy of %v>)
///                               store %v, %q
///
/// Runs after SROA and before any pass that could speculate a load. SimAbi.h lists the calls.
void insertSimChecks(llvm::Module &module);

/// Lets the checks name what lies in a part of the team's memory.
void noteTeamVariable(llvm::Module &module, llvm::StringRef name, uint64_t offset, uint64_t size);

} // namespace ompjit::lowering
