#include "tests/generator/Nest.h"

namespace ompjit::generator {
namespace {

struct Counter {
  std::string range;
  std::string place; ///< From 0.
  std::string distance;
};

/// `$j` is the counter, and `$trips` the trip count. The value after the last one never overflows.
Counter chooseCounter(Draft &draft, bool nearHuge) {
  if (nearHuge)
    return draft.pick<Counter>(
        {{"huge(0) - $trips, huge(0) - 1", "$trips - (huge(0) - $j)", "huge(0) - $j"},
         {"huge(0) - $trips - lag, huge(0) - 1 - lag", "$j - (huge(0) - $trips - lag)",
          "huge(0) - $j"},
         {"huge(0), huge(0) - $trips + 1, -1", "huge(0) - $j", "huge(0) - $j"},
         {"-huge(0), -huge(0) + $trips - 1", "$j + huge(0)", "huge(0) + $j"},
         {"huge(0) - 2*$trips, huge(0) - 2, 2", "$trips - (huge(0) - $j)/2", "(huge(0) - $j)/2"}});
  return draft.pick<Counter>({{"1, $trips", "$j - 1"},
                              {"1, $trips", "$j - 1"},
                              {"0, $trips - 1", "$j"},
                              {"lag, lag + $trips - 1", "$j - lag"},
                              {"$trips, 1, -1", "$trips - $j"},
                              {"3, 3*$trips, 3", "$j/3 - 1"}});
}

Counter declareCounter(Draft &draft, const char *trips, bool nearHuge, Sharing sharing) {
  bool isWide = !nearHuge && draft.oneIn(6);
  draft.declare({"j", sharing, isWide ? "integer(8)" : integerType});
  draft.bind("trips", trips);
  Counter counter = chooseCounter(draft, nearHuge);
  return {draft.expand("do $j = " + counter.range),
          draft.expand(concat(isWide ? "int(" : "(", counter.place, ")")),
          draft.expand(counter.distance)};
}

void bindNeighbours(Draft &draft) {
  bool isForward = draft.nest.layout == Nest::Layout::Forward;
  if (draft.nest.layout != Nest::Layout::Transposed) {
    draft.bind("earlier", isForward ? "i - (#)" : "i + (#)");
    draft.bind("later", isForward ? "i + (#)" : "i - (#)");
    return;
  }
  // Places outside the nest have elements of their own in the margins.
  draft.bind("earlier", "transposed($at - (#), n, m)");
  draft.bind("later", "transposed($at + (#), n, m)");
  draft.add(draft.procedures, R"(
    integer function transposed(place, n, m)
      !$omp declare target
      integer, intent(in) :: place, n, m
      transposed = place + 1
      if (place >= 0 .and. place < n*m) transposed = mod(place, m)*n + place/m + 1
    end function)");
}

/// Loops with the trip counts of the draft's nest.
Loops chooseLoops(Draft &draft, bool countsNearHuge) {
  const Nest &nest = draft.nest;
  Counter outer = declareCounter(draft, "n", countsNearHuge, Sharing::Implicit);
  Loops loops{.outer = outer.range, .place = outer.place, .distance = outer.distance};
  if (nest.hasTwoLoops) {
    // Neither `simd` nor `loop` makes the counter of an ordinary loop inside it private.
    bool isOrdinary = !nest.isCollapsed && draft.form.inner.name.empty();
    Counter inner = declareCounter(draft, "m", countsNearHuge && draft.oneIn(2),
                                   isOrdinary ? Sharing::Scratch : Sharing::Implicit);
    loops.inner = inner.range;
    loops.place = concat("(", outer.place, "*m + ", inner.place, ")");
    if (nest.layout == Nest::Layout::Transposed)
      loops.element = concat("i = ", inner.place, "*n + ", outer.place, " + 1");
  }
  if (nest.layout == Nest::Layout::Forward)
    loops.element = concat("i = ", loops.place, " + 1");
  else if (nest.layout == Nest::Layout::Backward)
    loops.element = draft.expand("i = $total - " + loops.place);
  return loops;
}

} // namespace

void chooseNest(Draft &draft, NestNeeds needs) {
  std::span<const Form> forms = allForms();
  do
    draft.form = forms[draft.between(0, int(forms.size()) - 1)];
  while (!needs.accepts(draft.form) ||
         (needs.scheduleCoversNest && !draft.form.inner.name.empty()));
  draft.isInOrder = isSerial(draft.form);

  Nest &nest = draft.nest;
  bool hasInnerDirective = !draft.form.inner.name.empty();
  nest.hasTwoLoops = hasInnerDirective || draft.oneIn(3);
  nest.isCollapsed =
      nest.hasTwoLoops && !hasInnerDirective && (needs.scheduleCoversNest || !draft.oneIn(3));
  if (nest.hasTwoLoops && draft.oneIn(3))
    nest.layout = Nest::Layout::Transposed;
  else if (draft.oneIn(6))
    nest.layout = Nest::Layout::Backward;
  draft.bind("total", nest.hasTwoLoops ? "(n*m)" : "n");

  bool countsElements = !nest.hasTwoLoops && nest.layout == Nest::Layout::Forward &&
                        !needs.countsNearHuge && !draft.oneIn(3);
  bool isOnlyCounter = countsElements && !needs.hasSecondLoop;
  draft.variables.push_back({"i", isOnlyCounter ? Sharing::Implicit : Sharing::Scratch});
  draft.loops = countsElements ? Loops{.outer = "do i = 1, n", .place = "(i - 1)"}
                               : chooseLoops(draft, needs.countsNearHuge);
  if (needs.hasSecondLoop)
    draft.secondLoops = chooseLoops(draft, false);
  draft.bind("at", draft.loops.place);
  bindNeighbours(draft);
}

} // namespace ompjit::generator
