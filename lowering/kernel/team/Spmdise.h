#pragma once

#include "lowering/targets/Target.h"

namespace ompjit::lowering {

/// Turns the entry, written for the team's leader, into code for all its threads. They meet at
/// *team points*: the wide calls, and the branches that decide whether one is reached. Between two
/// points the leader runs the sequential code, loads included, and the others skip ahead.
///
///   %n = load ...                  if (leader) { %n = load ...; team[0] = %n > 0 }
///   if (%n > 0) {                  barrier; %go = team[0]; barrier
///     store ...            =>      if (%go) {
///     call @region(%n)               if (leader) { store ...; team[0] = %n }
///   }                                barrier; call @region(team[0]); barrier
///                                  }
///
/// Each thread recomputes what is pure arithmetic on the kernel's parameters, and a barrier that
/// orders no access is left out. So a kernel that is one parallel loop pays nothing.
///
/// For lanes in lockstep, all paths to a point pass one `if (leader)`. A loop around a region then
/// has a single header, and the leader cannot enter it at another block than the rest.
void spmdiseEntry(llvm::Function &entry, Target &target);

} // namespace ompjit::lowering
