// Estimates in cycles of a recent out-of-order core. Only their ratios matter.
#pragma once

#include "lowering/cpu/analysis/Processor.h"
#include "lowering/cpu/analysis/Shapes.h"

namespace ompjit::lowering::cpu {

/// The number of iterations if it is known, else a guess.
double expectedTrips(const llvm::Loop &loop, Analyses &analyses);

/// One run of a loop without lanes, given the cost of one run of each loop directly inside it.
double scalarCost(llvm::Loop &loop, Analyses &analyses,
                  llvm::function_ref<double(llvm::Loop &)> innerCost);

/// One pass through the body, inner loops included, with this many lanes.
double vectorCost(const Shapes &shapes, unsigned lanes, bool masked, const Processor &processor,
                  Analyses &analyses);

} // namespace ompjit::lowering::cpu
