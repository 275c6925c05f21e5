// Claims in the input's IR that say more than the source has promised.
#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Keeps what Fortran promises of one call from being trusted across two.
///
///   do i = 2, n;  call step(a(i), a(i - 1))
///
/// Flang's type-based alias tags say that two dummy arguments never meet. That holds within a call,
/// but once `step` is inlined, the tags also deny that one iteration reads what the last wrote. So
/// in a function that may be inlined they become alias scopes, which each call declares anew. A
/// function without loops gains too little from them, and simply loses them. A large one of the
/// host keeps its tags and is never inlined. In a kernel, module variables keep theirs.
void confineAliasFacts(llvm::Module &module);

/// Removes the claim that the iterations of a `simd` loop never meet. The directive allows forward
/// dependences, so LLVM has to look for them as in any other loop.
void dropParallelAccesses(llvm::Module &module);

} // namespace ompjit::lowering
