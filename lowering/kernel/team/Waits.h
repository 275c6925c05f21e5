// Threads that wait for one another, on a GPU.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Finds the loops in which the program itself may be waiting for another thread: those that look
/// at shared memory in a way that may see a new value each time, and whose end depends on memory.
///
///   do                          do
///     !$omp atomic read           !$omp atomic read
///     seen = flag         =>      seen = flag
///     if (seen == 1) exit         if (seen == 1) exit
///   end do                        call ompjit_wait()
///                               end do
///
/// The call lets the other lanes of a wavefront run, and leaves a kernel that has been stopped. It
/// changes no value, so a loop that is marked needlessly only loses time.
void markWaitingLoops(llvm::Module &module, llvm::TargetMachine &host);

/// For lanes in lockstep, which can be made to take turns only within one function. Inlines into
/// the entry all that holds a barrier, a shuffle or a pause, as far as it does not recurse. Gives
/// the entry `markers::lanesAwaitLanes` if a lane may then wait for another of its wavefront.
void inlineWaits(llvm::Function &entry, llvm::TargetMachine &host);

} // namespace ompjit::lowering
