// Input, and how it is compiled.
#pragma once

#include "ompjit/Error.h"
#include "ompjit/detail/Api.h"

#include <functional>
#include <span>

namespace ompjit {

enum class Language {
  Automatic, ///< By the name's extension or, failing that, by the first words.
  Mlir,      ///< Text or bytecode, Flang's HLFIR and FIR included.
  Fortran,   ///< Free form.
  FixedFortran,
};

struct Source {
  std::string name; ///< Stands in locations.
  std::string bytes;
  Language language = Language::Automatic;
  bool isFile = false; ///< `name` is the path of a file that holds these bytes.
};

/// Reads files. "-" is standard input.
OMPJIT_API Result<std::vector<Source>> readSources(std::span<const std::string> paths);

/// The language of `source`; never `Automatic`.
OMPJIT_API Language languageOf(const Source &source);

/// Where `do concurrent` runs.
enum class ParallelLoops { Unset, Host, Device };

struct CompileOptions {
  int optLevel = 2;
  bool debugInfo = false;                      ///< Gives the code line tables, for gdb and perf.
  std::vector<std::string> includeDirectories; ///< For Fortran's includes and module files.
  std::vector<std::string> definitions;        ///< "NAME" or "NAME=VALUE", for its preprocessor.
  ParallelLoops parallelLoops = ParallelLoops::Unset;
  /// As a Fortran compiler takes them, such as "-r8", "-fconvert=swap" or "-Wall".
  std::vector<std::string> fortranFlags;
  /// What `-l` and `-L` take: "blas" is the shared library libblas.so.
  std::vector<std::string> libraries, libraryDirectories;
  /// Told of each warning about the sources. If it is empty they go to standard error.
  std::function<void(const SourceLocation &, const std::string &text)> onWarning;
};

} // namespace ompjit
