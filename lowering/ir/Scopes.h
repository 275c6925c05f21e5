#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Makes each source line that belongs to another function look inlined into the one that holds it,
/// as the back end requires. So no other pass need think of line tables when it moves code.
void mendScopes(llvm::Module &module);

} // namespace ompjit::lowering
