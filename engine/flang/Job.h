// The sources of one program, and all that their translation depends on.
#pragma once

#include "engine/flang/Flags.h"
#include "engine/flang/Scan.h"

#include <algorithm>

namespace ompjit::engine {

/// The bytes of Fortran module files, by their file names.
using ModuleFiles = std::map<std::string, std::string>;

struct Job {
  struct Unit {
    const Source *source;
    Language language;
    // For Fortran only.
    Path path; ///< Absolute: where the source is, or would be if it were a file.
    SourceScan scan;
    FortranFlags flags;

    bool isFortran() const { return language != Language::Mlir; }
  };

  bool hasFortran() const { return std::ranges::any_of(units, &Unit::isFortran); }
  bool defines(const Path &moduleFile) const;
  /// Whether the files that flang reads for `unit` still hold what they did when it was planned.
  bool isCurrent(const Unit &unit) const;

  std::vector<Unit> units; ///< In the order of the sources, and then any that ompjit supplies.
  std::set<std::string> modules; ///< Those that the scans found the units to define.
  std::vector<Path> folders;     ///< Searched for includes and module files.
  std::vector<std::string> definitions;
  ParallelLoops parallelLoops = ParallelLoops::Unset;
  /// Found before any in `folders`: the module files of loaded programs, and a mended `mpif.h`.
  ModuleFiles givenFiles;
  /// Every module file in reach, as a macro could name any.
  std::map<Path, std::string> foundModules;
};

/// `sources` must outlive the job.
Job planJob(std::span<const Source> sources, const CompileOptions &options,
            const FortranFlags &flags, ModuleFiles givenModules);

} // namespace ompjit::engine
