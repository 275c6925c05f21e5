// The sources of one program, and where their translation seeks other files.
#pragma once

#include "devices/support/Aliases.h"
#include "engine/flang/Flags.h"
#include "engine/support/Files.h"

#include <algorithm>
#include <map>
#include <set>

namespace ompjit::engine {

/// The bytes of Fortran module files, by their file names.
using ModuleFiles = std::map<std::string, std::string>;

/// The names of the module files that a source makes and needs.
struct ModuleUse {
  std::vector<std::string> defines, uses;
};

/// What a program asks for and no file of the user's gives.
struct MpiNeeds {
  bool module = false, headers = false;
};

struct Job {
  struct Unit {
    const Source *source;
    Language language;
    /// Null if its code holds the real names of files and the real lines.
    std::shared_ptr<devices::SourceAliases> aliases;
    // For Fortran only.
    Path path; ///< Absolute; empty unless the source is a file.
    FortranFlags flags;
    ModuleUse modules; ///< Empty until the job is surveyed.

    bool isFortran() const { return language != Language::Mlir; }
    /// What locations in its code call it.
    std::string name() const { return aliases ? aliases->stem() + ".0" : source->name; }
  };

  bool hasFortran() const { return std::ranges::any_of(units, &Unit::isFortran); }
  void supply(MpiNeeds needs);
  /// Takes in the units' `modules`.
  void noteModules();

  std::vector<Unit> units;   ///< In the order of the sources, and then any that ompjit supplies.
  std::vector<Path> folders; ///< Searched for includes and module files.
  std::vector<std::string> definitions;
  ParallelLoops parallelLoops = ParallelLoops::Unset;
  /// Found before any in `folders`: the module files of loaded programs, and a mended `mpif.h`.
  ModuleFiles givenFiles;
  MpiNeeds supplied;
  std::set<std::string> ownModules;   ///< The module files that the units are known to make.
  std::set<std::string> staleModules; ///< Those of them that also lie in `folders`.
};

/// `sources` must outlive the job. Those that are files get aliases if `withAliases`.
Job planJob(std::span<const Source> sources, const CompileOptions &options,
            const FortranFlags &flags, ModuleFiles givenModules, bool withAliases);

} // namespace ompjit::engine
