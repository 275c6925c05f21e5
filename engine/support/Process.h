// Running other programs.
#pragma once

#include "engine/support/Files.h"

namespace ompjit::engine {

struct ProcessResult {
  int status = 0;     ///< Its exit status, or minus the signal that killed it.
  std::string output; ///< Standard output and standard error together.
};

/// Runs `command`, whose first word is a path, in `folder` with no input and no shell.
Result<ProcessResult> runProcess(const std::vector<std::string> &command, const Path &folder);

/// The absolute path of a program, looked up in `PATH` unless `name` has a slash.
std::optional<Path> findProgram(const std::string &name);

} // namespace ompjit::engine
