// Finding shared libraries by the names that a linker's `-l` takes.
#pragma once

#include "ompjit/Source.h"

namespace ompjit::engine {

/// For each of `options.libraries` that ompjit does not bring itself, what `dlopen` takes.
Result<std::vector<std::string>> findLibraries(const CompileOptions &options);

} // namespace ompjit::engine
