// Random Fortran programs that conform to OpenMP and have exactly one right result.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace ompjit::generator {

struct Draft;

/// Something that a program may depend on, and that an optimiser might overlook.
struct Kind {
  const char *name;
  void (*write)(Draft &);
};

std::span<const Kind> allKinds();

struct Program {
  std::string source;      ///< It checks itself, and exits with 0 if all is well.
  std::string environment; ///< A setting `NAME=VALUE` that it relies on, or nothing.
  bool offloads = false;   ///< Without a target region, the device makes no difference.
};

/// The same seed and kind always give the same program.
Program generateProgram(uint64_t seed, const Kind &kind);

} // namespace ompjit::generator
