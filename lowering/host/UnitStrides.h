#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// Gives each innermost loop that walks along the first dimension of Fortran descriptors a second
/// version, for arrays without gaps. That one can have vector loads and stores.
///
///   for i: a[i * stride] = ...     =>     if (stride == 8) for i: a[i * 8] = ...
///                                         else             for i: a[i * stride] = ...
///
/// LLVM's vectoriser tries the same, but for a stride of one, and a descriptor's counts bytes.
/// The test makes it sound whatever the value is. Kernels need none of this: a launch picks a
/// variant by its strides.
///
/// Runs just before the vectoriser, when inlining has settled the strides that it can and the
/// others have left their loops. Tells whether it changed anything.
bool versionForUnitStrides(llvm::Function &function);

} // namespace ompjit::lowering
