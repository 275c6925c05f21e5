#pragma once

#include "engine/offload/ProgramState.h"

namespace ompjit::engine {

/// The symbols of abi/LoopChecks.h.
std::vector<devices::Symbol> loopCheckSymbols(ProgramState &program);

} // namespace ompjit::engine
