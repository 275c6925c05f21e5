// Input, and how it is compiled.
#pragma once

#include "ompjit/Error.h"
#include "ompjit/detail/Api.h"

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

struct CompileOptions {
  int optLevel = 2;
  bool debugInfo = false;                      ///< Gives the code line tables, for gdb and perf.
  std::vector<std::string> includeDirectories; ///< For Fortran's includes and module files.
  std::vector<std::string> definitions;        ///< "NAME" or "NAME=VALUE", for its preprocessor.
};

} // namespace ompjit
