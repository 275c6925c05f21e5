// Guesses that decide when to compile what. A wrong one costs only time.
#pragma once

#include "abi/Kernel.h"
#include "devices/Device.h"

namespace ompjit::engine {

/// Whether even plain code would end a launch long before fast code could be compiled. `iterations`
/// are those that the host counts, and `slots` the kernel's own.
bool hasLittleWork(const Kernel &kernel, uint64_t iterations, const uint64_t *slots);

/// Whether an exact variant may well be several times faster: short inner loops would be unrolled,
/// or private arrays leave the heap. Other kernels seldom gain more than a few percent.
bool needsItsSizes(const Kernel &kernel, const devices::LoadedKernel &code, const uint64_t *slots);

/// How long it takes to compile an image like this one.
double compileSecondsFor(const Image &image);

} // namespace ompjit::engine
