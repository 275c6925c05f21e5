// The flags that several commands share.
#pragma once

#include "ompjit/Engine.h"

#include <CLI/CLI.hpp>

namespace ompjit::tools {

inline void addCompileFlags(CLI::App &command, CompileOptions &options) {
  command.add_option("-O", options.optLevel, "Optimisation level")->check(CLI::Range(0, 3));
  command.add_flag("-g", options.debugInfo, "Give compiled code line tables, for gdb and perf");
  command
      .add_option("-I", options.includeDirectories, "Search DIR for Fortran includes and modules")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command.add_option("-D", options.definitions, "Define a macro for Fortran's preprocessor")
      ->type_name("NAME[=VALUE]")
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--parallel-loops",
          [&options](const std::string &place) {
            options.parallelLoops = place == "host" ? ParallelLoops::Host : ParallelLoops::Device;
          },
          "Where DO CONCURRENT runs")
      ->check(CLI::IsMember({"host", "device"}));
}

inline void addEngineFlags(CLI::App &command, EngineOptions &options) {
  command
      .add_option("--device", options.device,
                  "auto (a GPU if there is one), cpu, sim, cuda[:N], hip[:N] or omptarget[:N]")
      ->type_name("D");
  addCompileFlags(command, options.compile);
  command.add_option("--shared-libs", options.sharedLibraries, "Libraries to take symbols from")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--sync", options.sync, "Wait for each kernel, so that errors name the launch");
  command.add_flag("!--no-specialise,!--no-specialize", options.specialise,
                   "Compile no kernel for exact sizes");
  command.add_flag("!--no-cache", options.cache, "Neither read nor write the disk cache");
}

/// Gives the status to exit with, if the arguments were wrong or only asked for help.
inline std::optional<int> parseArguments(CLI::App &command, int count, char **words) {
  try {
    command.parse(count, words);
    return std::nullopt;
  } catch (const CLI::Success &request) {
    return command.exit(request);
  } catch (const CLI::Error &problem) {
    Error error{ErrorKind::Input, problem.what(), {}, {"'ompjit --help' shows the usage"}};
    std::cerr << error.str() << '\n';
    return exitStatus(error);
  }
}

} // namespace ompjit::tools
