// Says task dependences and task reductions in the ways that Flang lowers.

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Parser/tools.h"
#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/openmp-modifiers.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

/// Whether a `depend` clause stands for storage that it does not list.
bool isIndirect(const parser::OmpClause &clause) {
  if (clause.Id() != OMPC_depend)
    return false;
  StringRef modifiers = modifiersOf(clause);
  return modifiers.contains("iterator") || modifiers.ends_with("depobj") ||
         afterModifiers(clause).contains("omp_all_memory");
}

/// A task that starts after all earlier ones and ends before all later ones meets any dependence.
void runAlone(const Construct &construct, Edits &edits) {
  bool isTask = construct.id() == OMPD_task;
  CharBlock line = lineOf(*construct.begin, edits);
  edits.insert(line.begin(), "!$omp taskwait\n");
  auto isDeferral = [&](const parser::OmpClause &clause) {
    return clause.Id() == OMPC_depend || clause.Id() == (isTask ? OMPC_if : OMPC_nowait);
  };
  edits.eraseClauses(construct.clauses(), isDeferral);
  if (construct.end)
    edits.eraseClauses(construct.end->Clauses().v, isDeferral);
  if (isTask)
    edits.insert(line.end(), " if(.false.)");
}

/// OpenMP defines `taskwait depend` as an empty task.
void waitInTask(const Construct &construct, Edits &edits) {
  edits.replace(lineOf(*construct.begin, edits),
                "!$omp task default(shared)" +
                    clausesWhere(construct, [](Clause kind) { return kind != OMPC_nowait; }) +
                    (findClause(construct, OMPC_nowait) ? "" : " if(.false.)") +
                    "\n!$omp end task");
}

/// `target in_reduction(+: x)` is a task with that clause, whose copy of `x` the region maps.
void reduceInTask(const Construct &construct, Edits &edits) {
  auto isOuter = [](Clause kind) { return kind == OMPC_in_reduction || kind == OMPC_depend; };
  std::string directive =
      construct.begin->DirName().source.ToString() +
      clausesWhere(construct, [&](Clause kind) { return !isOuter(kind) && kind != OMPC_nowait; });
  for (const parser::OmpClause &clause : construct.clauses())
    if (clause.Id() == OMPC_in_reduction)
      for (const parser::Designator *item : itemsOf(clause))
        if (!lists(construct, {OMPC_map}, textOf(parser::GetFirstName(*item).source)))
          directive += " map(always,tofrom:" + item->source.ToString() + ")";
  enclose(construct, "task", " default(shared) if(.false.)" + clausesWhere(construct, isOuter),
          directive, edits);
}

/// What each thread runs of a parallel region, or of one iteration of a loop. Empty if a task group
/// cannot hold it.
CharBlock workOf(const Construct &construct, const Outline &outline, const Edits &edits) {
  if (llvm::is_contained(
          {OMPD_parallel, OMPD_target_parallel, OMPD_parallel_master, OMPD_parallel_masked},
          construct.id()) &&
      construct.end)
    return {lineOf(*construct.begin, edits).end(), lineOf(*construct.end, edits).begin()};
  if (!allDoSet.test(construct.id()) || allSimdSet.test(construct.id()) ||
      findClause(construct, OMPC_collapse) || findClause(construct, OMPC_ordered))
    return {};
  for (const Loop &loop : outline.loops)
    if (loop.construct == &construct && loop.cycles.empty() &&
        parser::omp::GetDoConstruct(blockOf(construct)->front()) == loop.node)
      return {std::get<0>(loop.node->t).source.end(), std::get<2>(loop.node->t).source.begin()};
  return {};
}

/// With `reduction(task, +: x)`, tasks add to a thread's copy through a task group.
void reduceInGroups(const Construct &construct, const Outline &outline, Edits &edits) {
  std::string clauses;
  CharBlock work;
  for (const parser::OmpClause &clause : construct.clauses()) {
    auto [modifier, rest] = argumentsOf(textOf(clause.source)).split(',');
    if (clause.Id() != OMPC_reduction || modifier.trim() != "task")
      continue;
    work = workOf(construct, outline, edits);
    if (work.empty())
      return;
    edits.erase({modifier.begin(), rest.begin()});
    clauses += " task_reduction(" + rest.str() + ")";
  }
  if (clauses.empty())
    return;
  edits.insert(work.begin(), "\n!$omp taskgroup" + clauses + "\ncontinue");
  edits.insert(work.end(), "\n!$omp end taskgroup\n");
}

} // namespace

void simplifyDependences(const Outline &outline, Edits &edits) {
  // A detached task may wait for an event that is fulfilled only after a wait for all tasks.
  bool detaches = llvm::any_of(outline.constructs, [](const Construct &construct) {
    return findClause(construct, OMPC_detach);
  });
  for (const Construct &construct : outline.constructs) {
    if (construct.id() == OMPD_depobj)
      edits.replace(lineOf(*construct.begin, edits), "continue");
    else if (llvm::any_of(construct.clauses(), isIndirect) && detaches)
      edits.refuse(construct.begin->source, "a dependence through 'depobj', an iterator or "
                                            "'omp_all_memory' is not supported beside 'detach'");
    else if (llvm::any_of(construct.clauses(), isIndirect))
      runAlone(construct, edits);
    else if (construct.id() == OMPD_taskwait && findClause(construct, OMPC_depend))
      waitInTask(construct, edits);
  }
}

void resolveTaskOperators(const Outline &outline, semantics::SemanticsContext &context) {
  auto resolve = [&](const auto *clause) {
    const auto *identifier = clause
                                 ? semantics::OmpGetUniqueModifier<parser::OmpReductionIdentifier>(
                                       semantics::OmpGetModifiers(clause->v))
                                 : nullptr;
    const auto *name = identifier ? parser::Unwrap<parser::Name>(identifier->u) : nullptr;
    if (name && llvm::is_contained({"max", "min", "iand", "ior", "ieor"}, textOf(name->source)))
      name->symbol = &context.globalScope().MakeSymbol(name->source, {semantics::Attr::INTRINSIC},
                                                       semantics::ProcEntityDetails());
  };
  for (const Construct &construct : outline.constructs)
    for (const parser::OmpClause &clause : construct.clauses()) {
      resolve(std::get_if<parser::OmpClause::TaskReduction>(&clause.u));
      resolve(std::get_if<parser::OmpClause::InReduction>(&clause.u));
    }
}

void simplifyTaskReductions(const Outline &outline, Edits &edits) {
  for (const Construct &construct : llvm::reverse(outline.constructs)) {
    if (allTargetSet.test(construct.id()) && findClause(construct, OMPC_in_reduction))
      reduceInTask(construct, edits);
    else
      reduceInGroups(construct, outline, edits);
  }
}

} // namespace ompjit::fortran
