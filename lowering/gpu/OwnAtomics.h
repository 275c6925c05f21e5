#pragma once

#include "lowering/targets/Target.h"

namespace ompjit::lowering {

/// Tells the target of each atomic update that is on the plugin's own memory, for a variant with
/// `ownMemory`. That vouches for the entry's pointer parameters, and the heap is always the
/// plugin's. A pointer that is read from memory or made of an integer may lead anywhere, such as to
/// the application's managed memory, so an update through one is left as it is.
void markOwnAtomics(llvm::Function &entry, Target &target);

} // namespace ompjit::lowering
