// `scope`, which Flang does not lower, as a loop of which each thread runs one iteration.
//
//   !$omp scope reduction(+: s)          !$omp do schedule(static, 1) reduction(+: s)
//   ...                            =>    do thread = 1, omp_get_num_threads()
//   !$omp end scope                        ...
//
// Both are worksharing constructs, with the same clauses and the same barrier at the end.

#include "lowering/fortran/rewrites/Directives.h"

using namespace llvm::omp;

namespace ompjit::fortran {

void expandScopes(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    if (construct.id() != OMPD_scope)
      continue;
    std::string count = edits.freshName("threads"), thread = edits.freshName("thread");
    // A first statement keeps a BLOCK from being taken for the whole of an enclosing region.
    edits.replace(
        lineOf(*construct.begin, edits),
        "continue\nblock\nuse omp_lib,only:" + count + "=>omp_get_num_threads\ninteger::" + thread +
            "\n!$omp do schedule(static,1)" + clausesWhere(construct, [](Clause) { return true; }) +
            "\ndo " + thread + "=1," + count + "()");
    if (construct.end)
      edits.replace(lineOf(*construct.end, edits), construct.end->Clauses().v.empty()
                                                       ? "end do\nend block"
                                                       : "end do\n!$omp end do nowait\nend block");
    else
      edits.insert(extentOf(construct, edits).end(), "\nend do\nend block");
  }
}

} // namespace ompjit::fortran
