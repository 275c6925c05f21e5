// The OMPJIT_MOCK_ variables that steer how kernels run. docs/mock-drivers.md describes them.
#pragma once

#include <cstdlib>

namespace ompjit::mock {

inline int numberIn(const char *variable, int otherwise = 0) {
  const char *text = std::getenv(variable);
  return text && *text ? int(std::strtol(text, nullptr, 10)) : otherwise;
}

struct Settings {
  int seed = numberIn("OMPJIT_MOCK_SEED");
  bool races = numberIn("OMPJIT_MOCK_RACES");
  bool pageable = numberIn("OMPJIT_MOCK_PAGEABLE");
  bool ptxas = numberIn("OMPJIT_MOCK_PTXAS");
  const char *counts = std::getenv("OMPJIT_MOCK_COUNTS");
  const char *keep = std::getenv("OMPJIT_MOCK_KEEP");
};
inline const Settings settings;

} // namespace ompjit::mock
