// Loads an HSA code object: an ELF shared object with a note that describes its kernels.
#pragma once

#include "tests/mock/core/Kernel.h"

namespace ompjit::mock::amdgpu {

/// `target` is the GPU's, such as "gfx90a:sramecc+:xnack-". Throws if the object is for another,
/// needs a symbol that it does not define, or has an instruction that is unknown.
std::unique_ptr<Module> loadCodeObject(const void *image, std::string_view target);

} // namespace ompjit::mock::amdgpu
