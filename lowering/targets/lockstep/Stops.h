#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering::lockstep {

/// Makes a lane that stops do so before the rest of its wavefront goes on to wait.
///
/// The back end runs a path that ends in `unreachable` last, when all other lanes have finished. By
/// then those would have spun on the stopping lane's lock, or passed a barrier and read what it
/// never wrote. So each such path gets an edge back to where the other lanes are, and runs first:
///
///   br %bad, %stop, %next                br %bad, %stop, %next
///   stop: ...; s_endpgm           =>     stop: ...; s_endpgm
///         unreachable                          br %next
///
/// The edge is never taken, as `s_endpgm` ends the whole wavefront. If such a path has a pause of
/// its own, its function gets `markers::lanesAwaitLanes`.
void hastenStops(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace ompjit::lowering::lockstep
