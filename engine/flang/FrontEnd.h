// Fortran to HLFIR, through the program that lowering/fortran builds.
#pragma once

#include "engine/flang/Inputs.h"
#include "engine/flang/Messages.h"
#include "engine/flang/Order.h"
#include "support/TemporaryFolder.h"

#include <atomic>

namespace ompjit::engine {

constexpr const char *frontEndProgram = "ompjit/ompjit-front-end";

/// What one run of the front end has reported.
struct Reading {
  ModuleUse modules;
  Searches searches;
  /// Its result follows from the unit and what the searches find, so it can be cached. If not, it
  /// holds the time, or a file has changed meanwhile or is a pipe.
  bool isRepeatable = true;
  std::vector<size_t> partSizes;
  bool lacksTypeTable = false;
  bool succeeded = false;
};

struct Translation {
  std::vector<std::string> parts; ///< Modules of MLIR: several for a large file.
  ModuleFiles modules;            ///< Those that the unit defines.
  std::vector<Message> warnings;
  Reading reading;
};

/// Thread-safe. Its errors and warnings may hold aliases.
class FrontEnd {
public:
  FrontEnd(const Job &job, InputFinder &finder) : job(job), finder(finder) {}

  /// Only parses the unit. A fault in it is left for `translate` to report.
  Result<Reading> survey(const Job::Unit &unit);
  Result<Translation> translate(const Job::Unit &unit, const View &view);

private:
  class Session;
  Result<Path> makeFolder();

  const Job &job;
  InputFinder &finder;
  std::once_flag once;
  std::optional<Result<TemporaryFolder>> root;
  std::atomic<unsigned> folders = 0;
};

} // namespace ompjit::engine
