#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Cuts a large module into pieces of bitcode that can be compiled apart, and at the same time.
/// One of middling size is a single piece, for the cache's sake, and a small one gives none.
///
///   define @f { call @tiny; call @big }          define @f { call @tiny; call @big }
///   define @tiny {...}                     =>    define available_externally @tiny {...}
///   define @big {...}                            declare @big
///
/// A local symbol stays with its users. Names alone decide the rest, so that an edit leaves the
/// other pieces as they were. Functions that are not to be optimised are kept from the others.
std::vector<std::string> cutIntoPieces(const llvm::Module &module);

} // namespace ompjit::lowering
