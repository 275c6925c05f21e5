// Drops the directives and clauses that Flang refuses, and that cannot change what a program does.
//
//   declare simd           Offers a vector form. Lanes come from inlining here.
//   nothing                Says so.
//   affinity               Suggests where a task should run.
//   order on loop          `loop` has that order in any case.

#include "lowering/fortran/Rewrites.h"

#include "flang/Semantics/openmp-directive-sets.h"

using namespace llvm::omp;

namespace ompjit::fortran {

void dropHints(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    if (construct.id() == OMPD_declare_simd || construct.id() == OMPD_nothing) {
      edits.erase(edits.lineOf(construct.begin->source.begin()));
      continue;
    }
    edits.eraseClauses(construct.clauses(), [&](const parser::OmpClause &clause) {
      return clause.Id() == OMPC_affinity ||
             (clause.Id() == OMPC_order && allLoopSet.test(construct.id()));
    });
  }
}

} // namespace ompjit::fortran
