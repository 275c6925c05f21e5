#pragma once

#include "lowering/offload/Closure.h"

namespace ompjit::lowering {

/// Turns the front end's requests to check a `do concurrent` into the calls of abi/LoopChecks.h.
///
///   ompjit_check_variable(program, offloads, variable, name)
///       One call, for that variable.
///   ompjit_check_line(line)
///       None. It names one line of the loop, for the next request.
///   ompjit_check_callees(program, offloads)
///       One for each array of a module, common block or main program that is named in a procedure
///       which the loop calls, directly or not.
void expandLoopChecks(mlir::ModuleOp module, const SymbolGraph &graph);

} // namespace ompjit::lowering
