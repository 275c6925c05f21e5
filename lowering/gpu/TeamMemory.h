#pragma once

#include "lowering/targets/Target.h"

namespace ompjit::lowering {

/// Moves each variable of the entry that a wide region can reach into team memory, since one GPU
/// thread cannot reach another's stack.
///
///   %t = alloca ...              %t = <team memory>
///   call @region(%t)       =>    call @region(%t)
///
/// Runs after privatisation, so a variable named only in `private` has no use left to find. Gives
/// those for which there is no room, smaller ones having come first.
llvm::SmallVector<llvm::AllocaInst *> placeTeamVariables(llvm::Function &entry, Target &target);

/// The bytes that those variables have left of their room.
uint64_t spareTeamMemory(const llvm::Function &entry);

/// In the entry, once the device library is inlined. Every thread of the team must come to it.
void emitTeamBarrier(llvm::IRBuilder<> &builder);

} // namespace ompjit::lowering
