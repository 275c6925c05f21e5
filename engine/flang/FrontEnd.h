// Fortran to HLFIR, through `flang -fc1`.
#pragma once

#include "engine/flang/Scan.h"

namespace ompjit::engine {

/// The bytes of Fortran module files, by their file names.
using ModuleFiles = std::map<std::string, std::string>;

/// The Fortran sources of one program, and all that their translation depends on.
struct FortranJob {
  struct Unit {
    const Source *source;
    bool fixedForm;
    Path path; ///< Absolute: where the source is, or would be if it were a file.
    SourceScan scan;
  };

  std::vector<Unit> units;   ///< In the order of the sources, and then any that ompjit supplies.
  std::vector<Path> folders; ///< Searched for includes and module files.
  std::vector<std::string> definitions;
  /// Found before any in `folders`: the module files of loaded programs, and a mended `mpif.h`.
  ModuleFiles givenFiles;
};

/// Takes the Fortran among `sources`, which must outlive the job.
FortranJob planFortran(std::span<const Source> sources, const CompileOptions &options,
                       ModuleFiles givenModules);

struct FortranOutput {
  std::vector<std::string> mlir; ///< For each unit.
  ModuleFiles modules;           ///< Those that the units define.
};

/// Runs flang on each unit, modules before their users and otherwise in parallel.
Result<FortranOutput> translateFortran(const FortranJob &job);

} // namespace ompjit::engine
