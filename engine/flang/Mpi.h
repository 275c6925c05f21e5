// Open MPI for programs that ask for it, with no flag.
#pragma once

#include "engine/support/Files.h"
#include "ompjit/Source.h"

namespace ompjit::engine {

constexpr const char *mpiHeader = "mpif.h", *mpiModule = "mpi.mod";

/// The folder of `mpif.h` in the installation whose `mpirun` is on the path.
std::optional<Path> findMpiHeaders();

/// Stands in for MPI's own module `mpi`, which was written by gfortran and which Flang cannot read.
const Source &mpiModuleSource();

/// The library that has `symbol`, if that is one of MPI's routines.
std::optional<std::string> mpiLibraryFor(std::string_view symbol);

} // namespace ompjit::engine
