//   reduction(-: x)    =>    reduction(+: x)
//
// OpenMP defines both to start from zero and to add the copies. Flang refuses the first, which 5.2
// only deprecates. A file that declares a reduction of its own for `-` is left alone.

#include "lowering/fortran/rewrites/Directives.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

/// The `-` that is the reduction identifier in "name(-:" or "name(modifier, -:", or null.
const char *findMinus(CharBlock source) {
  StringRef head = splitOutsideBrackets(argumentsOf(textOf(source)), ":").front();
  return head.ends_with("-") ? head.end() - 1 : nullptr;
}

} // namespace

void replaceMinusReductions(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs)
    if (construct.id() == OMPD_declare_reduction && findMinus(construct.begin->source))
      return;
  for (const Construct &construct : outline.constructs)
    for (const parser::OmpClause &clause : construct.clauses())
      if (llvm::is_contained({OMPC_reduction, OMPC_in_reduction, OMPC_task_reduction}, clause.Id()))
        if (const char *minus = findMinus(clause.source))
          edits.replace(CharBlock(minus), "+");
}

} // namespace ompjit::fortran
