// Code whose iterations may run in any order and in lanes: what the optimiser should speed up.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

void addElementwise(Draft &draft) {
  draft.output("out");
  draft.scratch({"t"});
  addPiece(draft, draft.pick({"$out(i) = $value", "$out(i) = $out(i) + $value",
                              "$t = $value\n $out(i) = $t*$t - $value",
                              "$out(i) = ($value - 500)/(1 + $value)", R"(
    if ($test) then
      $t = $value
    else
      $t = -$out(i)
    end if
    $out(i) = $t + lag)",
                              R"(
    select case (iand($value, 3))
    case (0)
      $out(i) = $value
    case (1, 2)
      $out(i) = modulo(-$value, 7)
    end select)"}));
}

/// The values are small multiples of a power of two, so fused operations round no differently.
void addReals(Draft &draft) {
  draft.output("x", realType);
  draft.output("y", realType);
  addPiece(draft, draft.pick({"$y(i) = 0.5_wp*$x(i) + $y(i)", "$y(i) = $x(i - 1) - $x(i + lag)",
                              "$y(i) = max($x(i), real($value, wp))*$x(i + 1)"}));
}

void addInnerLoop(Draft &draft) {
  draft.output("out");
  draft.scratch({"t", "k"});
  draft.bind("last", draft.pick({"rows", "lag", "iand(src(i), 7)"}));
  draft.bind("leave", draft.pick({"", "if (src(i + $k) > 900) exit", "if (btest($t, 1)) cycle"}));
  addPiece(draft, R"(
    $t = $value
    do $k = 1, $last
      $leave
      $t = $t + src(i - $k)
    end do
    $out(i) = $t)");
}

void addScratchArray(Draft &draft) {
  draft.output("out");
  draft.scratch({"k"});
  draft.declare({"table", Sharing::Scratch, integerType, draft.pick({"(rows)", "(rows + zero)"})});
  addPiece(draft, R"(
    do $k = 1, rows
      $table($k) = src(i + $k) + $k
    end do
    $out(i) = $table(1 + mod($value, rows)) - $table(2))");
}

void addReduction(Draft &draft) {
  std::string operation = draft.pick({"+", "+", "max", "min", "ieor"});
  declareReduction(draft, "sum", operation);
  addPiece(draft, operation == "+" ? "$sum = $sum + $value"
                                   : concat("$sum = ", operation, "($sum, $value)"));
}

void addLastPrivate(Draft &draft) {
  draft.output("out");
  bool isArray = draft.oneIn(3);
  draft.declare({"last", Sharing::LastPrivate, integerType, isArray ? "(2)" : ""});
  draft.compareAfter(isArray ? "$last(1) - $last(2)" : "$last");
  addPiece(draft,
           isArray ? "$last(1) = $value\n $last(2) = i\n $out(i) = $last(1 + iand(src(i), 1))"
                   : "$last = $value\n if ($test) $last = $last + i\n $out(i) = $last",
           Freedom::Call);
}

void addHistogram(Draft &draft) {
  draft.output("bins");
  draft.scratch({"k"});
  addPiece(draft, R"(
    $k = iand($value, 15)
    !$omp atomic update
    $bins($k) = $bins($k) + iand($value, 7))");
}

} // namespace

void addIndependent(Draft &draft) {
  const Form &form = draft.form;
  // `loop` allows `lastprivate` only of its counters, and Flang has none on `distribute`.
  if (draft.oneIn(4) && form.inner.name.empty() && !form.has("loop") && !form.has("teams"))
    return addLastPrivate(draft);
  if (draft.oneIn(8) && form.hasPlainThreads())
    return addHistogram(draft);
  draft.pick({addElementwise, addElementwise, addReals, addInnerLoop, addScratchArray,
              addReduction})(draft);
}

void writeIndependent(Draft &draft) {
  chooseNest(draft);
  if (draft.form.has("do") && draft.oneIn(3))
    draft.addClause("do", draft.pick({"schedule(static)", "schedule(static, 5)", "schedule(guided)",
                                      "schedule(dynamic, 64)", "schedule(auto)"}));
  if (draft.form.has("distribute") && draft.oneIn(4))
    draft.addClause("distribute", "dist_schedule(static, 100)");
  if (draft.form.has("teams") && draft.oneIn(4))
    draft.addClause("teams", draft.pick({"num_teams(3)", "thread_limit(5)", "num_teams(lag)"}));
  addIndependent(draft);
}

} // namespace ompjit::generator
