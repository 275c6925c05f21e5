// The kinds of programs. A `write` function chooses the constructs and adds code that depends on
// its kind. An `add` function adds one piece to a nest that has been chosen.
#pragma once

#include "tests/generator/Draft.h"

namespace ompjit::generator {

void writeIndependent(Draft &draft);
void writePrivateState(Draft &draft);
void writeOwnedMemory(Draft &draft);
void writeRunningReduction(Draft &draft);
void writeOneThread(Draft &draft);
void writeProof(Draft &draft);
void writeSchedule(Draft &draft);
void writeTwoLoops(Draft &draft);
void writeSimd(Draft &draft);
void writeAtomics(Draft &draft);
void writeAliases(Draft &draft);
void writeHugeSubscripts(Draft &draft);
void writeMath(Draft &draft);
void writeExceptions(Draft &draft);

// For any form.
void addIndependent(Draft &draft);
void addColumnRecurrence(Draft &draft);
void addHugeSubscript(Draft &draft);
void addExactMath(Draft &draft);

// For forms with plain threads.
void addPrivateState(Draft &draft);
void addRunningReduction(Draft &draft);
void addOwnAtomics(Draft &draft);

// For drafts that are in order.
void addRecurrence(Draft &draft);

/// Adds a clause that leaves each team one thread whenever `$threads` is 1.
void limitByClause(Draft &draft);

/// Adds clauses, or settings on the host, that leave one team of one thread. `$threads` is their
/// number: 1, or if `varies`, more in the launches where `shift` is 0.
void leaveOneThread(Draft &draft, bool varies = false);

/// Declares `$name` as a reduction variable, whose final value is compared.
void declareReduction(Draft &draft, const std::string &name, const std::string &operation);

} // namespace ompjit::generator
