// Puts races into words, with the remedy that is most likely to be the right one.
#pragma once

#include "devices/sim/Races.h"

namespace ompjit::devices::sim {

/// The memory that a race is on.
struct RacedVariable {
  std::string name;      ///< Of its map or its declaration; empty if it has none.
  uint64_t offset, size; ///< `size` is 0 if the variable's extent is not known.
  bool wasReset = false; ///< Several threads have given it the same value before.
};

Error describeRace(const Race &race, const RacedVariable &variable);

/// For a loop's assignments to shared scalars that ompjit has privatised.
Error describePrivatised(std::vector<const Check *> assignments, bool areAccumulated);

} // namespace ompjit::devices::sim
