// The ways to run one benchmark: through ompjit, and through each peer's compiler.
#pragma once

#include "ompjit/System.h"
#include "tools/bench/Process.h"
#include "tools/bench/Suite.h"

#include <functional>

namespace ompjit::tools::bench {

struct Route {
  std::string name;
  /// Takes the sources and makes a program. If there is none, `launcher` takes them.
  Command compiler;
  Command launcher;
  std::string extension; ///< Of the sources that its compiler reads; empty for Fortran.
  std::string moduleFlag;
  /// Which of the forms in suite/forms.h it builds; empty for target regions.
  std::string macro;
  std::string version; ///< Of its compiler, from `versionOf`.
  /// For a route that would run on the host, unnoticed, if it did not find the GPU.
  std::function<Status(const Route &, const std::filesystem::path &scratch)> checkDevice;

  /// Compiles what needs to be, and gives the command to which a program's arguments are added.
  /// Programs of the suite are kept in ompjit's cache folder, for later runs.
  Result<Command> prepare(const Sources &sources, const std::filesystem::path &scratch) const;
};

/// What the route's compiler says that it is; empty if it has none, or that does not run.
std::string versionOf(const Route &route, const std::filesystem::path &scratch);

/// `ompjit run`, from beside this program.
Route throughOmpjit(std::string name, const std::string &device, const Command &flags = {});

/// The same route for the suite's host loops, without and with `simd`.
Route onHost(Route route);
Route onHostWithSimd(Route route);

struct Compilers {
  std::string gfortran = "gfortran", flang = "flang-22";
};

/// What a user would otherwise run on that kind of device. On a CPU, the suite is built with fast
/// math and in each form. A user's program is built without, as its whole output may have to match.
std::vector<Route> peersFor(const DeviceDescription &device, const Compilers &compilers,
                            bool isForSuite);

/// Builds the program that measures the device's bandwidth and arithmetic.
Result<Command> prepareCeilings(const DeviceDescription &device,
                                const std::filesystem::path &scratch);

} // namespace ompjit::tools::bench
