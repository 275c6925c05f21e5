#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Links what `module` uses of `library`, as internal code for the module's own target.
void linkWhatIsNeeded(llvm::Module &module, std::unique_ptr<llvm::Module> library);

} // namespace ompjit::lowering
