// One element under two names: dummy arguments of successive calls, pointers, and arguments with
// the `target` attribute, which Fortran allows to overlap.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

/// Binds `$step` to a subroutine that sets its first argument from the other two. The first two
/// differ in each call, although one call's result is the next one's input.
void declareStep(Draft &draft) {
  draft.bind("step", concat("step", draft.procedures.size()));
  draft.add(draft.procedures,
            concat(R"(
    subroutine $step(next, last, term)
      !$omp declare target
      integer, intent(inout) :: next
      integer, intent(in) :: last, term
    )",
                   draft.pick({"next = last + 1", "next = iand(last + term, 1023)",
                               "if (term > 200) next = ieor(next, last)"}),
                   "\n end subroutine"));
}

void addRecurrenceThroughCall(Draft &draft) {
  declareStep(draft);
  draft.output("out");
  draft.bind("distance", draft.pick({"1", "2", "lag", "lag"}));
  addPiece(draft, draft.pick({"call $step($out(i), $out($earlier($distance)), $value)",
                              "call $step($out($later($distance)), $out(i), $value)"}));
}

/// Declares `$whole`, and `$part` such that `$part(i)` is `$whole(i + shift)`.
void declareOverlap(Draft &draft) {
  draft.hasTargets = true;
  draft.argumentShape = "(-margin:)";
  draft.output("whole");
  if (draft.oneIn(2)) {
    draft.declare(
        {.name = "part", .sharing = Sharing::Compared, .overlaps = draft.expand("$whole")});
  } else {
    draft.declare({"part", Sharing::Implicit, "integer, pointer", "(:)"});
    draft.add(draft.before, "$part(-margin:) => $whole(shift - margin:)");
  }
  // One construct may not map two items that overlap, unless their storage is already mapped.
  if (draft.form.has("target")) {
    draft.add(draft.before, "!$omp target data map(tofrom: $whole)");
    draft.after = "!$omp end target data\n" + draft.after;
  }
}

void addOverlap(Draft &draft) {
  declareOverlap(draft);
  draft.output("out");
  addPiece(draft,
           draft.isInOrder
               ? draft.pick({"$part(i) = iand($whole(i) + $value, 1023)",
                             "$whole(i) = iand($part(i) + $value, 1023)",
                             "$part(i) = $value\n $out(i) = $whole(i)"})
               : draft.pick({"$part(i) = $value\n $out(i) = $whole(i + shift)",
                             "$out(i) = $part(i)\n $whole(i + shift) = 5\n $part(i) = $part(i) + i",
                             "$out(i) = $part(i) - $whole(i)"}),
           Freedom::None);
}

} // namespace

void addColumnRecurrence(Draft &draft) {
  declareStep(draft);
  draft.output("out");
  draft.scratch({"k"});
  if (draft.oneIn(2)) {
    draft.declare({"column", Sharing::Scratch, integerType, "(20)"});
    draft.bind("column", "$column(#)");
  } else {
    bool isContiguous = draft.oneIn(2);
    draft.declare(
        {"grid", Sharing::Shared, integerType, isContiguous ? "(20, $total)" : "($total, 20)"});
    draft.bind("column", isContiguous ? "$grid(#, i)" : "$grid(i, #)");
  }
  addPiece(draft, R"(
    $column(:) = $value
    do $k = 1 + lag, 20
      call $step($column($k), $column($k - lag), src(i + $k))
    end do
    $out(i) = $column(20) + $column(13))",
           Freedom::Skip);
}

void writeAliases(Draft &draft) {
  if (draft.oneIn(3)) {
    chooseNest(draft);
    return draft.pick({addColumnRecurrence, addOverlap})(draft);
  }
  if (draft.oneIn(3)) {
    chooseNest(draft, {[](const Form &form) { return form.hasPlainThreads(); }});
    leaveOneThread(draft);
    draft.isInOrder = true;
  } else {
    chooseNest(draft, {isSerial});
  }
  draft.pick({addRecurrenceThroughCall, addRecurrenceThroughCall, addOverlap})(draft);
}

} // namespace ompjit::generator
