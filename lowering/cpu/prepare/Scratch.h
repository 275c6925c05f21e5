#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Stops a private scalar that is assigned on only some paths from seeming to carry a value from
/// one marked iteration to the next.
///
///   for i: t = phi(undef, t'); if (c) t' = ...     =>     for i: t = 0; if (c) t' = ...
///
/// It is sound because of the loop's facts: what an iteration finds in private memory that starts
/// undefined is undefined for it too. Tells whether it changed anything.
bool resetScratchScalars(llvm::Function &function);

/// Does as much for the small arrays of a procedure that was inlined into a loop which has yet to
/// be proved independent. Each call finds them undefined, which LLVM forgets once they are scalars.
///
///   for i: lifetime.start(t); ...    =>    for i: lifetime.start(t); t(:) = unset(); ...
void markUnsetLocals(llvm::Function &function);

/// Takes those marks away again, once the arrays have become scalars or never will.
void unmarkUnsetLocals(llvm::Module &module);

} // namespace ompjit::lowering::cpu
