// Files and folders, with errors as values.
#pragma once

#include "ompjit/Error.h"

#include <filesystem>
#include <string_view>

namespace ompjit::engine {

using Path = std::filesystem::path;

/// No source file or cache entry is larger.
constexpr size_t maxFileBytes = size_t{256} << 20;

/// Reads to the end of `descriptor`. Errors call it `name`.
Result<std::string> readAll(int descriptor, const std::string &name);
Result<std::string> readFile(const Path &path);
Status writeAll(int descriptor, std::string_view bytes, const std::string &name);
/// Creates or replaces a file that only its owner can read.
Status writeFile(const Path &path, std::string_view bytes);

/// The entries of `folder` that end in `extension`, sorted. None if it cannot be read.
std::vector<Path> listFolder(const Path &folder, std::string_view extension);

/// The value of an environment variable; empty if it is not set.
std::string environment(const char *name);

/// The path of one of the libraries that ompjit opens at run time.
Path ownLibrary(const char *name);

} // namespace ompjit::engine
