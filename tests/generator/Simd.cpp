// `simd` keeps dependences that go forward in the text, and those at least `safelen` long.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

/// Statements on `$a(#)` and `$b(#)`, for the iteration that owns `$own`. `$back` and `$ahead` are
/// the subscripts of an earlier and a later one, and `$new` is a value.
std::string forwardDependence(Draft &draft) {
  return draft.pick({"$a($own) = $new\n $b($own) = $a($back)",
                     "$b($own) = $a($ahead)\n $a($own) = $new",
                     "$a($ahead) = $new\n if (btest($new, 0)) $a($own) = -1",
                     "$a($own) = $new\n $b($own) = $a($back)\n $b($back) = $b($back) + $a($own)",
                     R"(
    if (btest($new, 0)) then
      $a($own) = $new
    else
      $b($own) = $a($back)
    end if)",
                     R"(
    if (btest($new, 1)) then
      $b($own) = $a($ahead)
    else
      $a($own) = $new
    end if)"});
}

constexpr const char *backwardDependence = "$a($own) = iand($a($back) + $new, 1023)";

/// Chooses `$distance`, and returns the clause that makes a backward dependence of it safe.
std::string chooseSafeLength(Draft &draft) {
  int length = draft.pick({2, 3, 4, 8});
  draft.bind("distance", concat(length, draft.pick({"", " + 1", " + shift"})));
  return concat("safelen(", length, ")");
}

/// The dependence is in the nest itself, which one thread runs.
void writeSimdNest(Draft &draft) {
  chooseNest(draft, {[](const Form &form) { return form.has("simd"); },
                     /*scheduleCoversNest=*/true});
  leaveOneThread(draft);
  bool isBackward = draft.oneIn(4);
  if (isBackward)
    draft.addClause("simd", chooseSafeLength(draft));
  else
    draft.bind("distance", draft.pick({"1", "1", "2", "lag"}));
  draft.output("b");
  if (draft.oneIn(2)) {
    draft.output("a");
  } else { // The stores to the two halves of a pair are apart in the text.
    draft.declare({"pairs", Sharing::Shared, integerType, "(2, -margin:$total + margin)"});
    draft.add(draft.before, "$pairs = 7");
    draft.output("kept");
    draft.add(draft.after, "$kept(1:$total) = $pairs(1, 1:$total) - $pairs(2, 1:$total)");
    draft.bind("a", "$pairs(1, #)");
  }
  bool hasPairs = draft.bindings.contains("pairs");
  draft.bind("own", "i");
  draft.bind("back", "$earlier($distance)");
  draft.bind("ahead", "$later($distance)");
  draft.bind("new", "$value");
  addPiece(draft,
           (isBackward ? backwardDependence : forwardDependence(draft)) +
               (hasPairs ? "\n $pairs(2, i) = $value" : ""),
           Freedom::None);
}

/// The dependence is in an inner loop, on arrays of the iteration's own.
void writeInnerSimd(Draft &draft) {
  chooseNest(draft, {[](const Form &form) { return !form.has("simd"); }});
  bool isBackward = draft.oneIn(4);
  draft.bind("distance", draft.pick({"1", "2", "lag"}));
  draft.bind("clause", isBackward ? chooseSafeLength(draft) : "");
  draft.declare({"a", Sharing::Scratch, integerType, "(-15:28)"});
  draft.declare({"b", Sharing::Scratch, integerType, "(-15:28)"});
  draft.scratch({"k"});
  draft.output("out");
  draft.bind("own", "$k");
  draft.bind("back", "$k - ($distance)");
  draft.bind("ahead", "$k + $distance");
  draft.bind("new", "src(i + $k)");
  draft.bind("dependence", isBackward ? backwardDependence : forwardDependence(draft));
  addPiece(draft, R"(
    $a = 1
    $b = 2
    !$omp simd $clause
    do $k = 1, 12 + lag
      $dependence
    end do
    $out(i) = sum($a(1:20)) + 3*sum($b(1:20)))",
           Freedom::Skip);
}

} // namespace

void writeSimd(Draft &draft) { (draft.oneIn(5) ? writeInnerSimd : writeSimdNest)(draft); }

} // namespace ompjit::generator
