// The functions that compiled host code calls. HostAbi.h gives their signatures.
#pragma once

#include "engine/offload/ProgramState.h"

namespace ompjit::engine {

std::vector<devices::Symbol> entryPoints(ProgramState &program);

/// Ends the `target data` regions that an error has jumped out of on this thread. Nothing is copied
/// back.
void abandonDataRegions();

} // namespace ompjit::engine
