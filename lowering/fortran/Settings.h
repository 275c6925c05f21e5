#pragma once

#include <string>
#include <vector>

namespace ompjit::fortran {

/// How one file is to be read.
struct Settings {
  std::string path;
  bool isFixedForm = false;
  int openmpVersion = 0;
  std::vector<std::string> definitions; ///< "NAME" or "NAME=VALUE"
  std::vector<std::string> includeFolders;
  std::string intrinsicFolder; ///< Holds the intrinsic modules and `omp_lib.h`.
  /// Leaves a type's run-time table to the file that defines the type.
  bool sharesTypeTables = false;
};

} // namespace ompjit::fortran
