#include "engine/link/Libraries.h"

#include "engine/support/Files.h"
#include "support/Try.h"

#include "llvm/ADT/StringExtras.h"

namespace ompjit::engine {
namespace {

/// Every program has these, or ompjit's equal of them. Some are linker scripts or empty archives.
constexpr llvm::StringRef builtIn[] = {"c",   "dl",      "gfortran", "gomp",  "m",
                                       "omp", "pthread", "rt",       "stdc++"};

/// A name that is in none of `folders` is left to the system's loader.
Result<std::string> findLibrary(const std::string &name, std::span<const Path> folders) {
  bool isExact = name.starts_with(':');
  std::string file = isExact ? name.substr(1) : concat("lib", name, ".so");
  std::error_code ignored;
  for (const Path &folder : folders) {
    if (std::filesystem::is_regular_file(folder / file, ignored))
      return std::filesystem::absolute(folder / file, ignored).string();
    if (Path archive = folder / concat("lib", name, ".a");
        std::filesystem::exists(archive, ignored))
      return Error{ErrorKind::Unsupported,
                   concat("'", archive.string(), "' is a static library, which cannot be loaded"),
                   {},
                   {"build it as a shared library, or give its Fortran files"}};
  }
  if (file.empty())
    return makeError(ErrorKind::Input, "'-l:' must be followed by the name of a file");
  return file;
}

} // namespace

Result<std::vector<std::string>> findLibraries(const CompileOptions &options) {
  std::vector<Path> folders(options.libraryDirectories.begin(), options.libraryDirectories.end());
  std::string searchPath = environment("LIBRARY_PATH");
  for (llvm::StringRef folder : llvm::split(searchPath, ':'))
    if (!folder.empty())
      folders.emplace_back(folder.str());

  std::vector<std::string> found;
  for (const std::string &name : options.libraries) {
    if (llvm::is_contained(builtIn, name))
      continue;
    OMPJIT_ASSIGN(library, findLibrary(name, folders));
    found.push_back(std::move(library));
  }
  return found;
}

} // namespace ompjit::engine
