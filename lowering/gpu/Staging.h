#pragma once

#include "lowering/targets/Target.h"

namespace ompjit::lowering {

/// The most bytes between the rows of a load that is staged: those of a `complex(8)`.
constexpr unsigned widestStagedElement = 16;

/// Fetches what a tile's loads read across its rows into team memory first, with the threads turned
/// to run along the memory. Removes the tile's markers.
///
///                                          staged[y][x] = u[left + y][top + x], if in the nest
///   ... = u[left + x][top + y]      =>     barrier
///                                          ... = staged[x][y]
///
/// Only an iteration's leading loads are staged, which no other iteration may write. So the team
/// reads just what it would have, with the same values.
void stageTransposedLoads(llvm::Function &entry, Target &target, llvm::TargetMachine &host);

} // namespace ompjit::lowering
