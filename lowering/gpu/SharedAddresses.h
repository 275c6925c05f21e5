#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// Computes each address from an earlier one that lies a constant or a stride away. The accesses of
/// a stencil, a batch or an unrolled loop then cost an immediate offset or one addition each.
///
///   %p = %a + 8 zext(%i)     + %j %s              %p = %a + 8 zext(%i) + %j %s
///   %q = %a + 8 zext(%i + 2) + %j %s        =>    %q = %p + 16
///   %r = %a + 8 zext(%i)     + (%j + 1) %s        %r = %p + %s
///
/// In a loop, the first such address is a pointer that advances with it.
///
/// The addresses stay the same. Runs after LLVM's optimiser, which would hide the differences
/// again.
void shareAddresses(llvm::Function &function);

} // namespace ompjit::lowering
