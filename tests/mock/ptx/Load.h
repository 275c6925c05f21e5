// The PTX interpreter's way in.
#pragma once

#include "tests/mock/core/Kernel.h"

namespace ompjit::mock::ptx {

/// The newest PTX that the driver reads, and the GPU's capability. 78 stands for 7.8.
struct Versions {
  int isa, capability;
};

/// Throws at anything that the driver would refuse or the interpreter does not know.
std::unique_ptr<mock::Module> load(std::string text, Versions newest);

} // namespace ompjit::mock::ptx
