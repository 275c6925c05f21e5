#pragma once

#include "lowering/kernel/constructs/Schedules.h"

namespace ompjit::lowering::constructs {

/// Shares a loop with a free schedule among a GPU's threads. Neighbours take neighbouring
/// iterations of the plan's fastest loop, so that their accesses coalesce. With T threads in a team
/// and a batch of B, a thread runs:
///
///   a grid stride      self, self + all, self + 2 all, ...       in any grid
///   a run              team B T + thread + k T, for k < B        in a grid that covers the loop
///   a tile             B rows of one column of the team's tile   in a grid that covers the nest
///
/// The last two are noted in the image.
void emitGridLoop(State &state, Builder &builder, const IterationSpace &space, Body body);

} // namespace ompjit::lowering::constructs
