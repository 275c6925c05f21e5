// Loops that are right only because one thread runs them.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

/// The routine is called from a parallel region, beyond the levels that may be active.
void limitByNesting(Draft &draft) {
  draft.add(draft.beforeCall, R"(
    call omp_set_max_active_levels(1)
    !$omp parallel num_threads(2) if($threads == 1)
    !$omp single
    if ($threads == 1 .and. .not. omp_in_parallel()) call omp_set_num_threads(1))");
  draft.add(draft.afterCall, "!$omp end single\n !$omp end parallel");
}

void limitByRoutine(Draft &draft) {
  draft.add(draft.beforeCall, draft.pick({"call omp_set_num_threads($threads)",
                                          "call omp_set_max_active_levels(min($threads - 1, 1))"}));
}

void limitByEnvironment(Draft &draft) {
  draft.environment =
      draft.pick({"OMP_NUM_THREADS=1", "OMP_THREAD_LIMIT=1", "OMP_MAX_ACTIVE_LEVELS=0"});
}

} // namespace

void limitByClause(Draft &draft) {
  if (draft.form.has("teams") && draft.oneIn(3))
    return draft.addClause("teams", "thread_limit($threads)");
  draft.addClause("parallel", draft.pick({"num_threads($threads)", "if(parallel: $threads > 1)"}));
}

void leaveOneThread(Draft &draft, bool varies) {
  const Form &form = draft.form;
  draft.bind("threads", varies ? "merge(3, 1, shift == 0)" : draft.pick({"1", "(1 + zero)"}));
  if (form.has("teams"))
    draft.addClause("teams", "num_teams($threads)");
  if (!form.has("parallel"))
    return;
  if (!form.has("target"))
    draft.pick({limitByClause, limitByNesting, limitByRoutine, limitByRoutine, limitByEnvironment})(
        draft);
  else if (form.opens("target") && !form.has("teams") && draft.oneIn(2))
    draft.add(draft.opening["target"], "!$ call omp_set_num_threads($threads)");
  else
    limitByClause(draft);
}

void addRecurrence(Draft &draft) {
  draft.output("out");
  if (draft.oneIn(4)) {
    draft.declare({"running", Sharing::Shared});
    draft.add(draft.before, "$running = 0");
    draft.compareAfter("$running");
    return addPiece(draft,
                    draft.pick({"$running = mod(3*$running + $value, 1021)\n $out(i) = $running",
                                "$running = $running + 1\n $out($running) = $value"}),
                    Freedom::Skip);
  }
  draft.scratch({"k"});
  draft.bind("distance", draft.pick({"1", "1", "3", "lag"}));
  addPiece(draft, draft.pick({"$out(i) = iand($out($earlier($distance)) + $value, 1023)",
                              "$out($later($distance)) = ieor($out(i), $value)",
                              "$out($earlier($distance)) = $value\n $out(i) = -1",
                              "$out(iand($value, 15)) = i",
                              "$k = iand($value, 15)\n $out($k) = mod(2*$out($k) + i, 1021)"}));
}

void writeOneThread(Draft &draft) {
  chooseNest(draft, {isWorksharing});
  bool varies = draft.oneIn(3);
  leaveOneThread(draft, varies);
  if (draft.form.has("do") && draft.oneIn(3))
    draft.addClause("do", draft.pick({"schedule(static)", "schedule(static, 4)",
                                      "schedule(monotonic: dynamic)"}));
  draft.isInOrder = !varies;
  if (draft.isInOrder)
    return addRecurrence(draft);
  draft.output("out");
  addPiece(draft, "$out(i) = iand($out($earlier(shift)) + $value, 1023)");
}

} // namespace ompjit::generator
