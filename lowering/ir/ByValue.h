#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Removes `byval`, which a target can honour only for pointers in its stack's address space.
///
///   call @f(ptr byval(%T) %p)    =>    %copy = alloca %T; memcpy(%copy, %p); call @f(ptr %copy)
void copyByValueInCallers(llvm::Module &module);

} // namespace ompjit::lowering
