// Kernels in C++, which stand in for the compiler's on every plugin.
#pragma once

#include "abi/KernelAbi.h"

#include <string_view>

namespace ompjit::test {

/// Null if there is none of that name. Kernels.cpp says what each one does.
abi::HostEntry findKernel(std::string_view name);

} // namespace ompjit::test
