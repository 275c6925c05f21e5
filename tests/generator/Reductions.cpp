// A thread looks at its copy of a reduction variable, in ways that no schedule changes.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

/// What the iteration has added so far.
void addDifference(Draft &draft) {
  bool isSum = !draft.oneIn(4);
  if (isSum && draft.oneIn(3)) {
    draft.declare({"sums", Sharing::Reduction, integerType, "(3)", "+"});
    draft.add(draft.before, "$sums = 0");
    draft.compareAfter("ieor($sums(1), $sums(2)) - $sums(3)");
    draft.bind("sum", draft.pick({"$sums(2)", "$sums(1 + mod(src(i), 3))"}));
  } else {
    declareReduction(draft, "sum", isSum ? "+" : "ieor");
  }
  draft.output("out");
  draft.scratch({"start", "k"});
  draft.bind("update", isSum ? "$sum = $sum + #" : "$sum = ieor($sum, #)");
  draft.bind("added", isSum ? "($sum - $start)" : "ieor($sum, $start)");
  draft.bind("last", draft.pick({"rows", "lag + 12", "iand(src(i), 15)"}));
  addPiece(draft, "$start = $sum\n" + draft.pick({"$update($value)\n $out(i) = $added", R"(
    do $k = 1, $last
      $update(src(i + $k))
      $out(i) = $out(i) + $added
    end do)",
                                                  R"(
    do $k = 1, $last
      $update(src(i + $k))
      if ($added > 900) exit
    end do)",
                                                  R"(
    do $k = 1, $last
      $update(src(i + $k))
    end do
    $out(i) = $added)"}));
}

/// A sum in two digits.
void addCarry(Draft &draft) {
  draft.declare({"low", Sharing::Reduction, integerType, "", "+"});
  draft.declare({"high", Sharing::Reduction, integerType, "", "+"});
  draft.output("out");
  draft.add(draft.before, "$low = 0\n $high = 0");
  draft.compareAfter("1024*$high + $low");
  addPiece(draft, R"(
    $low = $low + iand($value, 255)
    if ($low >= 1024) then
      $low = $low - 1024
      $high = $high + 1
    end if
    $out(i) = $value)");
}

/// The running maximum is at least what the iteration has offered.
void addBound(Draft &draft) {
  declareReduction(draft, "best", "max");
  draft.output("out");
  draft.scratch({"t", "k"});
  addPiece(draft, R"(
    $t = $value
    $best = max($best, $t)
    do $k = 1, lag
      $best = max($best, src(i + $k))
      $out(i) = $out(i) + min($best, $t)
    end do)");
}

/// Takes an addition back.
void addUndo(Draft &draft) {
  declareReduction(draft, "sum", "+");
  draft.scratch({"start", "k"});
  addPiece(draft, R"(
    $start = $sum
    do $k = 1, lag
      $sum = $sum + src(i + $k)
    end do
    if ($test) $sum = $start)");
}

} // namespace

void declareReduction(Draft &draft, const std::string &name, const std::string &operation) {
  draft.declare({name, Sharing::Reduction, integerType, "", operation});
  draft.add(draft.before, concat("$", name, " = ", draft.between(0, 600)));
  draft.compareAfter("$" + name);
}

void addRunningReduction(Draft &draft) {
  draft.pick({addDifference, addDifference, addDifference, addCarry, addBound, addUndo})(draft);
}

void writeRunningReduction(Draft &draft) {
  chooseNest(draft, {isWorksharing});
  addRunningReduction(draft);
}

} // namespace ompjit::generator
