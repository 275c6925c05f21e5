#pragma once

#include "lowering/offload/Entry.h"

namespace ompjit::lowering {

/// Finds how the kernel can use a grid, and moves to the site the clauses and loop bounds that the
/// host can evaluate.
///
///   omp.teams num_teams(%n) {                  omp.teams {
///     omp.distribute {                   =>      omp.distribute {
///       omp.loop_nest (%lb) to (%ub)               omp.loop_nest (%lb) to (%ub) {ompjit.counted}
KernelMode describeGrid(Entry &entry, const Closure &closure, const SymbolGraph &graph);

} // namespace ompjit::lowering
