// Drops a `requires` clause that an earlier program unit of the file has too.
//
// OpenMP wants the clause in every unit that has a device construct. Flang takes the second for one
// that comes too late, and applies the first to the whole file in any case.

#include "lowering/fortran/Rewrites.h"

using namespace llvm::omp;

namespace ompjit::fortran {

void dropRepeatedRequirements(const Outline &outline, Edits &edits) {
  std::set<Clause> seen;
  for (const Construct &construct : outline.constructs) {
    if (construct.id() != OMPD_requires)
      continue;
    // The default memory order is each unit's own.
    auto isRepeated = [&](const parser::OmpClause &clause) {
      return clause.Id() != OMPC_atomic_default_mem_order && seen.count(clause.Id());
    };
    if (!construct.clauses().empty() && llvm::all_of(construct.clauses(), isRepeated))
      edits.erase(edits.lineOf(construct.begin->source.begin()));
    else
      edits.eraseClauses(construct.clauses(), isRepeated);
    for (const parser::OmpClause &clause : construct.clauses())
      seen.insert(clause.Id());
  }
}

} // namespace ompjit::fortran
