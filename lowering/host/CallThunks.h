#pragma once

#include "abi/Program.h"

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Defines an `abi::CallThunk` for each export that an embedder can call, so that the engine need
/// not know the calling convention. Functions of one type share a thunk.
///
///   double f(i32, ptr)    =>    void f.call(function, arguments, results) {
///                                 results[0] = function(arguments[0], arguments[1])
///                               }
void addCallThunks(llvm::Module &module, llvm::ArrayRef<Export> exports);

} // namespace ompjit::lowering
