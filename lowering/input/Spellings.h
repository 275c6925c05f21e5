// Text that LLVM 22's parser refuses or misreads, although a tool of some release printed it.
#pragma once

#include "lowering/input/Lexer.h"

#include <variant>

namespace ompjit::lowering {

/// Rewrites other releases' spellings as LLVM 22's, and keeps every token on its line. Faults what
/// the parser would ignore, such as an unknown map word, or crash on.
std::variant<std::string, TextFault> respell(llvm::StringRef text);

} // namespace ompjit::lowering
