// The files that a Fortran source depends on. The front end tells what it sought, by name. Seeking
// the same names again shows, without the front end, whether it would now read the same bytes.
#pragma once

#include "engine/flang/Job.h"

#include <mutex>

namespace ompjit::engine {

/// What the front end sought for one unit. No folder is named, so it holds wherever the files lie.
struct Searches {
  struct Include {
    std::string name;
    unsigned beside = 0; ///< As `abi::Fact::SeeksInclude` says.
  };
  std::vector<Include> includes;
  std::vector<std::string> modules;
  bool namesFiles = false; ///< The code holds the real name of a file, through `__FILE__`.
};

/// What a search finds now.
struct Input {
  enum Origin : uint8_t {
    Absent, ///< Or it comes with the front end.
    Given,  ///< The engine provides it.
    Found,
    Shadowed, ///< A later copy of a module, which Flang takes if another module needs just that.
  };
  Origin origin = Absent;
  Path path; ///< Unless it is absent or given.
  std::string_view bytes;
};

/// Reads each file once, so that all of one compilation sees the same bytes. Thread-safe.
class InputFinder {
public:
  /// One input for each include, then one or more for each module. It also tells the unit's aliases
  /// where the includes lie.
  std::vector<Input> find(const Job &job, const Job::Unit &unit, const Searches &searches,
                          const ModuleFiles &visible);

private:
  Input read(const Path &path);
  Input findInclude(const Job &job, const std::string &name, const Path &includer);

  std::mutex mutex;
  std::map<Path, std::optional<std::string>> files;
};

} // namespace ompjit::engine
