#include "engine/flang/Mpi.h"

#include "engine/support/Process.h"

namespace ompjit::engine {
namespace {

/// The installation's `kind` ("include" or "lib") that holds `file`: Debian's layout, or
/// upstream's.
std::optional<Path> findMpiFolder(const char *kind, const char *file) {
  std::optional<Path> launcher = findProgram("mpirun");
  if (!launcher)
    return std::nullopt;
  std::error_code ignored;
  Path prefix = std::filesystem::canonical(*launcher, ignored).parent_path().parent_path();
  for (const Path &root : {prefix / "lib/x86_64-linux-gnu/openmpi", prefix})
    if (std::filesystem::exists(root / kind / file, ignored))
      return root / kind;
  return std::nullopt;
}

} // namespace

std::optional<Path> findMpiHeaders() { return findMpiFolder("include", "mpif.h"); }

const Source &mpiModuleSource() {
  static const Source source{"<module mpi>", "module mpi\n  include 'mpif.h'\nend module\n",
                             Language::Fortran};
  return source;
}

std::optional<std::string> mpiLibraryFor(std::string_view symbol) {
  bool fromFortran = symbol.starts_with("mpi_") && symbol.ends_with('_');
  if (!fromFortran && !symbol.starts_with("MPI_"))
    return std::nullopt;
  const char *library = fromFortran ? "libmpi_mpifh.so" : "libmpi.so";
  std::optional<Path> folder = findMpiFolder("lib", library);
  return folder ? std::optional<std::string>(*folder / library) : std::nullopt;
}

} // namespace ompjit::engine
