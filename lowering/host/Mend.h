#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Rewrites the host's constructs into the few that upstream translates reliably: `parallel`,
/// `teams`, `wsloop`, `simd`, `sections`, `single` and the synchronisation constructs, with no
/// data-sharing clause but plain reductions. Runs once no offloading construct is left.
void mendHostConstructs(mlir::ModuleOp module);

/// Gives each loop with a scan to one thread. This much also serves kernels.
void serialiseScans(mlir::ModuleOp module);

} // namespace ompjit::lowering
