#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Inlines, and puts scalars and contexts in SSA form. It neither moves nor speculates an access,
/// so it may run before the team passes, and at -O0 too.
void simplify(llvm::Module &module, llvm::TargetMachine &host);

} // namespace ompjit::lowering
