// Reading input files, and telling their languages apart.
#pragma once

#include "ompjit/Source.h"

namespace ompjit::engine {

/// "-" is standard input.
Result<Source> readSource(const std::string &path);

/// Never `Language::Automatic`.
Language detectLanguage(const Source &source);

} // namespace ompjit::engine
