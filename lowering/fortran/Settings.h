#pragma once

#include <string>
#include <vector>

namespace ompjit::fortran {

/// Where `do concurrent` runs.
enum class ParallelLoops { Unset, Host, Device };

/// `Lenient` lets pass what old programs do on purpose: see Bounds.h.
enum class BoundsChecks { None, Lenient, Strict };

/// How one file is to be read.
struct Settings {
  std::string path;
  std::string name; ///< What `__FILE__` and locations call it.
  /// If given, locations hold aliases in place of the user's files and this one's lines. That of a
  /// file is this, a dot, and its number among the includes.
  std::string aliasStem;
  std::string reportPath; ///< Where the records of abi/FrontEndReport.h go, if anywhere.
  bool writesBytecode = false;
  bool isFixedForm = false;
  int openmpVersion = 0;
  std::vector<std::string> definitions; ///< "NAME" or "NAME=VALUE"
  std::vector<std::string> includeFolders;
  std::string intrinsicFolder; ///< Holds the intrinsic modules and `omp_lib.h`.
  /// Leaves a type's run-time table to the file that defines the type.
  bool sharesTypeTables = false;
  ParallelLoops parallelLoops = ParallelLoops::Unset;
  int integerKind = 4, realKind = 4, doubleKind = 8; ///< The default kinds.
  int fixedFormColumns = 72;
  bool hasMacros = false; ///< Predefines macros, whatever the name of the file.
  bool isImplicitNone = false;
  bool hasBackslashEscapes = false;
  BoundsChecks boundsChecks = BoundsChecks::None;
  bool isFastMath = false;
  bool contracts = true;             ///< A product may be fused with a sum.
  std::string byteOrder;             ///< Of unformatted files, as `FORT_CONVERT` names it.
  std::vector<std::string> warnings; ///< What follows each `-W`, in order.

  std::string shownName() const { return aliasStem.empty() ? name : aliasStem + ".0"; }
};

} // namespace ompjit::fortran
