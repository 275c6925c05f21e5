// Images without code, for the tests whose kernels are C++ (`Control::define`).
#pragma once

#include "tests/mock/core/Kernel.h"

namespace ompjit::mock {

/// Loads what `describeStandIn` wrote, or returns null. Its kernel does nothing by itself.
std::unique_ptr<Module> loadStandIn(const char *image);

} // namespace ompjit::mock
