#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Shares the loops that FIR makes of the array assignments in each `omp.workdistribute`.
///
///   omp.workdistribute { fir.do_loop unordered }    =>    omp.loop bind(teams)
///   omp.workdistribute { loop; other; loop }        =>    omp.distribute of one iteration {
///                                                           parallel loop; other; parallel loop }
///
/// Teams cannot wait for one another, so a region of several statements is left to one team.
void shareArrayAssignments(mlir::ModuleOp module);

} // namespace ompjit::lowering
