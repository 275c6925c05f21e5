// What a Fortran source depends on, read from its text without a compiler.
#pragma once

#include "engine/support/Files.h"
#include "ompjit/Source.h"

#include <map>
#include <set>

namespace ompjit::engine {

struct SourceScan {
  /// Module names in lower case; a submodule is "ancestor:name". Macros and continued lines can
  /// hide some, so these only suggest an order of compilation.
  std::set<std::string> defines, uses;
  /// Every file that an include line, taken or not, could name, with its bytes.
  std::map<Path, std::string> includes;
  std::set<std::string> missingIncludes;
  /// False if its meaning depends on more than that: the time, or an include with a computed name.
  bool complete = true;
};

/// `path` is where the source counts as being. Includes are sought beside it and in `folders`.
SourceScan scanFortran(const Source &source, const Path &path, std::span<const Path> folders);

} // namespace ompjit::engine
