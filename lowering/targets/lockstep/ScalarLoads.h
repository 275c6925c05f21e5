#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::lockstep {

/// Keeps data that the kernel changes out of the scalar cache.
///
/// A load of one address for all lanes may become an `s_load`, whose cache no store or fence brings
/// up to date. The back end chooses it if it sees no earlier store that may alias, and errs in two
/// ways:
///
///  - It looks at this thread's path only, and through barriers and fences, past which it even
///    moves such a load. So an empty statement that may write any memory follows each acquire.
///    Arrays that the kernel only reads keep their scalar loads.
///  - It trusts an alias scope across the trips of a loop that declares it anew in each. Those
///    scopes are removed.
void restrictScalarLoads(llvm::Function &entry);

} // namespace ompjit::lowering::lockstep
