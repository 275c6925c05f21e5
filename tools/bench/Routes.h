// The ways to run one benchmark: through ompjit, and through each peer's compiler.
#pragma once

#include "ompjit/System.h"

#include <filesystem>
#include <functional>

namespace ompjit::tools::bench {

using Command = std::vector<std::string>;

/// Runs a command with no input, and gives its standard output. A failure quotes its errors.
Result<std::string> capture(const Command &command, const std::filesystem::path &scratch);

struct Route {
  std::string name;
  /// Takes the sources and makes a program. If there is none, `launcher` takes them.
  Command compiler;
  Command launcher;
  std::string extension; ///< Of the sources that its compiler reads; empty for Fortran.
  std::string moduleFlag;
  /// For a route that would run on the host, unnoticed, if it did not find the GPU.
  std::function<Status(const Route &, const std::filesystem::path &scratch)> checkDevice;

  /// Compiles what needs to be, and gives the command to which a program's arguments are added.
  Result<Command> prepare(const std::vector<std::string> &sources,
                          const std::filesystem::path &scratch) const;
};

/// `ompjit run`, from beside this program.
Route throughOmpjit(std::string name, const std::string &device, const Command &flags = {});

/// What a user would otherwise run on that kind of device.
std::vector<Route> peersFor(const DeviceDescription &device);

/// Builds the program that measures the device's bandwidth and arithmetic, from `suite`.
Result<Command> prepareCeilings(const DeviceDescription &device, const std::filesystem::path &suite,
                                const std::filesystem::path &scratch);

std::filesystem::path binaryDirectory();
std::filesystem::path suiteDirectory();

} // namespace ompjit::tools::bench
