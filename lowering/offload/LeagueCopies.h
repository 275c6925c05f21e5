// Private variables of a `target` that all its teams share.
#pragma once

#include "lowering/offload/Entry.h"

namespace ompjit::lowering {

struct LeagueCopy {
  mlir::omp::PrivateClauseOp privatiser;
  mlir::Value original;
  mlir::Value variable; ///< What the region calls the copy.
};

/// Has the first team to arrive make the copies, in device memory, and the last to leave release
/// them. Every team runs a kernel from its start, so each would otherwise make its own.
///
///   critical { if (arrived++ == 0) { init; copy } }
///   omp.teams { ... }
///   critical { if (++left == teams) dealloc }
///
/// No team waits for one that has not started, so the teams need not run at once.
void shareAmongTeams(Entry &entry, Builder &builder, llvm::ArrayRef<LeagueCopy> copies);

} // namespace ompjit::lowering
