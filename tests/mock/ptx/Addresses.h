// What loads, stores and atomics share: their modifiers, and finding the bytes at an address.
#pragma once

#include "tests/mock/ptx/Statement.h"

namespace ompjit::mock::ptx {

/// Where the bytes of one instruction lie.
struct Places {
  uint8_t *lane[warpLanes];
  Mask inGlobal = 0, inShared = 0;
  Word digest = 0; ///< Of the addresses, for `Polls`.
};

/// Follows operand 0 in each lane, makes the instruction's release and acquire, and counts it.
/// Throws at an access that would fault.
void locate(Warp &warp, const Instruction &in, Mask mask, Places &places);

Space takeSpace(Statement &s);
/// Takes the memory order and the scope.
void takeOrdering(Statement &s);
/// Takes the hints to caches, which mean nothing here, and the operand that holds a policy.
void takeCacheHints(Statement &s);
/// Takes the space, makes `address` operand 0, and completes `Instruction::access`.
void bindAddress(Statement &s, const Argument &address, Use use);

} // namespace ompjit::mock::ptx
