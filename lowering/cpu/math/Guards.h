#pragma once

#include "llvm/IR/Instructions.h"

namespace ompjit::lowering::cpu {

/// An argument that keeps every math function on its fast path.
constexpr double harmlessArgument = 0.5;

/// Fortran's `merge(x*log(x), 0., x > 0)` takes the logarithm of the very arguments that are slow.
/// This replaces those whose results are dropped, in a call on vectors:
///
///   %y = log(%x)                          %y = log(select %c, %x, 0.5)
///   select %c, (fmul %x, %y), 0.0    =>   select %c, (fmul %x, %y), 0.0
///
/// It is sound because each step from the call to the `select` works lane by lane, and has no other
/// use.
void spareDroppedLanes(llvm::CallInst &call);

} // namespace ompjit::lowering::cpu
