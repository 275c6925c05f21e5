// Random nests of OpenMP constructs that have no race, and so exactly one right result.
#pragma once

#include <cstdint>
#include <string>

namespace ompjit::nests {

/// An MLIR program with one target region of about `size` statements. Its `main` returns 0 if the
/// region computes what a serial run does, or else the number of the first wrong "record".
std::string generateProgram(uint64_t seed, unsigned size);

} // namespace ompjit::nests
