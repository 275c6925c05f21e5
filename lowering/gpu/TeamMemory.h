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

} // namespace ompjit::lowering
