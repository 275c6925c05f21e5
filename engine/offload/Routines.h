#pragma once

#include "abi/HostAbi.h"
#include "engine/offload/ProgramState.h"

namespace ompjit::engine {

/// Runs one of OpenMP's device routines. A failure that the routine has a result for gives that
/// result; only a lost device or the like is an error.
Result<int64_t> runRoutine(ProgramState &program, abi::Routine routine, const int64_t *arguments);

} // namespace ompjit::engine
