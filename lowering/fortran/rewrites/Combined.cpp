// Splits or joins the combined and nested forms that Flang refuses.
//
//   parallel loop                      =>  parallel { loop }
//   parallel do allocate(x)            =>  parallel allocate(x) { do }
//   taskloop simd                      =>  taskloop, as if with one lane
//   teams { loop bind(thread) }        =>  teams { parallel of one thread { loop bind(thread) } }
//   target teams { workdistribute }    =>  target teams workdistribute
//
// OpenMP defines a combined directive as its parts, one directly in the other. The region of `loop`
// may not call OpenMP's routines, so it cannot tell that it is in a parallel region. Directly in
// `parallel`, Flang ignores `bind(thread)` and shares the loop, so that gets a region of one thread
// too.

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Semantics/openmp-directive-sets.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

constexpr unsigned clauseVersion = 52;

bool isBoundToThread(const Construct &construct) {
  const parser::OmpClause *bind = findClause(construct, OMPC_bind);
  return bind && argumentsOf(textOf(bind->source)) == "thread";
}

/// `parallel loop` has been respelled as `parallel do` with a `bind` clause.
void splitParallelLoop(const Construct &construct, Edits &edits) {
  auto isOuter = [](Clause kind) {
    return kind != OMPC_reduction &&
           isAllowedClauseForDirective(OMPD_parallel, kind, clauseVersion);
  };
  bool isGeneric = findClause(construct, OMPC_bind);
  if (!isGeneric && !findClause(construct, OMPC_allocate))
    return;
  if (isBoundToThread(construct))
    return edits.refuse(
        construct.begin->source,
        "'parallel loop' is not supported with 'bind(thread)'; write two directives");
  // What the loop hands back is shared in the region, whatever its `default` says.
  std::string outer = clausesWhere(construct, isOuter);
  for (const parser::OmpClause &clause : construct.clauses())
    if (clause.Id() == OMPC_reduction || clause.Id() == OMPC_lastprivate)
      // As text, since these may be common blocks.
      for (StringRef item : splitOutsideBrackets(afterModifiers(clause), ",")) {
        StringRef name = item.split('(').first.rtrim();
        if (lists(construct, {OMPC_firstprivate, OMPC_allocate}, name))
          return;
        outer += " shared(" + name.str() + ")";
      }
  if (findClause(construct, OMPC_linear) ||
      (construct.id() == OMPD_parallel_do_simd && findClause(construct, OMPC_if)))
    return;
  std::string name = isGeneric ? "loop" : construct.id() == OMPD_parallel_do ? "do" : "do simd";
  enclose(construct, "parallel", outer,
          name + clausesWhere(construct, [&](Clause kind) { return !isOuter(kind); }), edits);
}

void dropLanes(const Construct &construct, const Outline &outline, Edits &edits) {
  if (findClause(construct, OMPC_linear))
    return;
  for (const parser::OmpDirectiveSpecification *directive : {construct.begin, construct.end})
    if (directive)
      edits.replace(rangeOf(textOf(directive->DirName().source).rtrim().take_back(4)), "");
  edits.eraseClauses(construct.clauses(), [](const parser::OmpClause &clause) {
    if (clause.Id() == OMPC_if)
      return modifiersOf(clause) == "simd";
    return llvm::is_contained(
        {OMPC_safelen, OMPC_simdlen, OMPC_aligned, OMPC_nontemporal, OMPC_order}, clause.Id());
  });
  // `simd` leaves the last value in its indices.
  unsigned depth = 1;
  if (const parser::OmpClause *collapse = findClause(construct, OMPC_collapse))
    argumentsOf(textOf(collapse->source)).getAsInteger(10, depth);
  for (const Loop &loop : outline.loops) {
    if (loop.construct != &construct || depth == 0)
      continue;
    --depth;
    StringRef index = indexOf(*loop.node);
    if (!index.empty() && !lists(construct, {OMPC_private, OMPC_lastprivate}, index))
      edits.insert(lineOf(*construct.begin, edits).end(), " lastprivate(" + index.str() + ")");
  }
}

void giveToOneThread(const Construct &construct, Edits &edits) {
  if (isBoundToThread(construct))
    enclose(construct, "parallel", " num_threads(1)",
            "loop" + clausesWhere(construct, [](Clause) { return true; }), edits);
}

void joinWorkdistribute(const Construct &construct, Edits &edits) {
  const Construct &teams = *construct.parent;
  if (blockOf(teams)->size() != 1 || !construct.end || !teams.end || !construct.clauses().empty())
    return;
  edits.insert(teams.begin->DirName().source.end(), " workdistribute ");
  edits.insert(teams.end->DirName().source.end(), " workdistribute ");
  edits.erase(lineOf(*construct.begin, edits));
  edits.erase(lineOf(*construct.end, edits));
}

} // namespace

void reshapeCombinedConstructs(const Outline &outline, Edits &edits) {
  // Of two that end at one place, the inner must end first.
  for (const Construct &construct : llvm::reverse(outline.constructs)) {
    Directive id = construct.id(),
              parent = construct.parent ? construct.parent->id() : OMPD_unknown;
    if (id == OMPD_parallel_do || id == OMPD_parallel_do_simd)
      splitParallelLoop(construct, edits);
    else if (allTaskloopSimdSet.test(id))
      dropLanes(construct, outline, edits);
    else if (id == OMPD_loop && llvm::is_contained({OMPD_teams, OMPD_parallel},
                                                   getLeafConstructsOrSelf(parent).back()))
      giveToOneThread(construct, edits);
    else if (id == OMPD_workdistribute && parent == OMPD_target_teams)
      joinWorkdistribute(construct, edits);
  }
}

} // namespace ompjit::fortran
