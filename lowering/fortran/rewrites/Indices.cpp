// Gives a `private` clause to the index of an ordinary loop in a `teams` region.
//
//   !$omp teams              !$omp teams private(i)
//   do i = 1, n        =>    do i = 1, n
//
// OpenMP makes it private to each team, and Flang leaves it shared. Under `teams loop` the clause
// goes on the `loop`, as ompjit shares those iterations among a team's threads too.

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

/// Whether `loop` is one of those that its directive shares out.
bool isAssociated(const Loop &loop) {
  size_t level = 0;
  for (const Loop *outer = loop.parent; outer; outer = outer->parent)
    ++level;
  return loopConstructSet.test(loop.construct->id()) && level < collapseDepth(*loop.construct);
}

bool isLoopOfTeams(const Construct &construct) {
  const Construct *teams = construct.id() == OMPD_loop ? construct.parent : &construct;
  return allLoopSet.test(construct.id()) && teams && allTeamsSet.test(teams->id());
}

/// The construct that lacks a clause for the index, or null.
const Construct *findOwner(const Loop &loop, const parser::Name &index) {
  for (const Construct *outer = loop.construct; outer; outer = outer->parent) {
    Directive id = outer->id();
    if (lists(*outer, {OMPC_private, OMPC_firstprivate, OMPC_lastprivate, OMPC_shared, OMPC_map},
              textOf(index.source)))
      return nullptr;
    if (isLoopOfTeams(*outer))
      return outer;
    if (allParallelSet.test(id) || taskGeneratingSet.test(id))
      return nullptr;
    // In a kernel, each team has its own copy of a scalar that is not mapped.
    if (allTeamsSet.test(id))
      return copiesScalar(*outer, index) || (outer->parent && copiesScalar(*outer->parent, index))
                 ? nullptr
                 : outer;
  }
  return nullptr;
}

} // namespace

void privatiseIndices(const Outline &outline, semantics::SemanticsContext &context, Edits &edits) {
  std::set<std::pair<const Construct *, StringRef>> done;
  for (const Loop &loop : outline.loops) {
    if (!loop.construct || !loop.node->IsDoNormal() || isAssociated(loop))
      continue;
    const parser::Name &index = std::get<0>(loop.node->GetLoopControl()->u).name.thing;
    const Construct *owner = index.symbol ? findOwner(loop, index) : nullptr;
    // A variable of a BLOCK in the region is unknown at the directive.
    if (owner &&
        !context.FindScope(owner->begin->source).Contains(index.symbol->GetUltimate().owner()) &&
        done.emplace(owner, textOf(index.source)).second)
      edits.insert(owner->begin->source.end(), " private(" + index.ToString() + ")");
  }
}

} // namespace ompjit::fortran
