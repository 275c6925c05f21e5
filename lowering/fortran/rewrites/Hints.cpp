// Drops the directives and clauses that Flang refuses, and that cannot change what a program does.
//
//   declare simd           Offers a vector form. Lanes come from inlining here.
//   nothing                Says so.
//   assume, assumes        Promise something of the code.
//   affinity               Suggests where a task should run.
//   order on loop          `loop` has that order in any case.
//   indirect               A kernel may call any `declare target` procedure through a pointer.
//   allocate in a kernel   Chooses a kind of memory, of which a kernel has one.
//   acq_rel etc. on flush  A plain `flush` does all that they ask for.

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Semantics/openmp-directive-sets.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

bool isHint(const parser::OmpClause &clause, const Construct &construct) {
  switch (clause.Id()) {
  case OMPC_affinity:
  case OMPC_indirect:
    return true;
  case OMPC_order:
    return allLoopSet.test(construct.id());
  case OMPC_allocate:
    return isInTarget(construct) && construct.id() != OMPD_allocators &&
           !textOf(clause.source).contains("align");
  case OMPC_acq_rel:
  case OMPC_acquire:
  case OMPC_release:
  case OMPC_seq_cst:
    return construct.id() == OMPD_flush;
  default:
    return false;
  }
}

} // namespace

void dropHints(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    if (llvm::is_contained({OMPD_declare_simd, OMPD_nothing, OMPD_assume, OMPD_assumes},
                           construct.id())) {
      edits.erase(lineOf(*construct.begin, edits));
      if (construct.end)
        edits.erase(lineOf(*construct.end, edits));
      continue;
    }
    edits.eraseClauses(construct.clauses(),
                       [&](const parser::OmpClause &clause) { return isHint(clause, construct); });
  }
}

} // namespace ompjit::fortran
