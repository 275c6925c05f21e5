#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Gives the host's parallel regions the routines that a CPU's kernels take from the device
/// library: complex math, `MOD`, `NORM2` and the like.
///
///   call @cexp(%re, %im)    =>    call @__ompjit_any_cexp(@context, %re, %im)
///
/// A region runs as host code when its loops are short and as a kernel when they are long, and the
/// two must round alike. Code that no region reaches keeps the routines of libm and Fortran's
/// runtime.
void useKernelRoutines(llvm::Module &module);

} // namespace ompjit::lowering
