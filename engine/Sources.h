// Reading input files, and telling their languages apart.
#pragma once

#include "ompjit/Source.h"

#include "llvm/ADT/StringRef.h"

namespace ompjit::engine {

/// "-" is standard input.
Result<Source> readSource(const std::string &path);

llvm::StringRef withoutByteOrderMark(llvm::StringRef bytes);

/// Never `Language::Automatic`.
Language detectLanguage(const Source &source);

} // namespace ompjit::engine
