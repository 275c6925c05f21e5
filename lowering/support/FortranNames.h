// The names that Flang gives to things.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace ompjit::lowering {

/// The type of alias tags that stands above all data, as against descriptors.
constexpr llvm::StringLiteral anyDataTag = "any data access";

/// Flang writes a variable's scopes and then `E` before its name, which is in lower case. That of a
/// privatiser goes on with its clause. Empty for any other symbol.
inline llvm::StringRef variableIn(llvm::StringRef symbol) {
  symbol = symbol.take_front(std::min(symbol.rfind("_private_"), symbol.rfind("_firstprivate_")));
  size_t start = symbol.starts_with("_Q") ? symbol.rfind('E') : llvm::StringRef::npos;
  return start == llvm::StringRef::npos ? "" : symbol.drop_front(start + 1);
}

} // namespace ompjit::lowering
