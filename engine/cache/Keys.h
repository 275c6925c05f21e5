// The names of cache entries. Each covers all that the entry depends on, this build of ompjit and
// this machine's CPU included.
#pragma once

#include "engine/flang/FrontEnd.h"
#include "lowering/Lowering.h"

namespace ompjit::engine {

/// None if the program cannot be cached.
std::optional<std::string> programKey(std::span<const Source> sources, const FortranJob &job,
                                      const lowering::Options &options);

std::string kernelKey(const Kernel &kernel, const TargetDescription &target, const Variant &variant,
                      const lowering::Options &options);

} // namespace ompjit::engine
