// A thread's atomic operations on one variable take effect one by one, in its own order.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

void declareCounter(Draft &draft) {
  draft.declare({"counter", Sharing::Shared});
  draft.add(draft.before, "$counter = 0");
  draft.compareAfter("$counter");
  draft.bind("draw", R"(
    !$omp atomic capture
    $counter = $counter + 1
    # = $counter
    !$omp end atomic)");
}

/// Later tickets of a thread are larger, in one iteration and from one to the next.
void addRisingTickets(Draft &draft) {
  declareCounter(draft);
  draft.scratch({"ticket"});
  bool isCarried = draft.oneIn(2);
  draft.declare({"previous", isCarried ? Sharing::FirstPrivate : Sharing::Scratch});
  draft.add(draft.before, "$previous = 0");
  addPiece(draft, concat(isCarried ? "" : "$draw($previous)", R"(
    $draw($ticket)
    $out(i) = merge(1, 0, $ticket > $previous)
    $previous = $ticket)"));
}

/// Each ticket is drawn once, so a list that is filled by them holds every value.
void addList(Draft &draft) {
  declareCounter(draft);
  draft.scratch({"ticket"});
  draft.compareAfter("sum($out(1:$counter))");
  draft.add(draft.after, "$out(1:$counter) = 0");
  addPiece(draft, "$draw($ticket)\n $out($ticket) = $value", Freedom::Skip);
}

/// A thread sees at least what it has added itself.
void addReadBack(Draft &draft) {
  declareCounter(draft);
  draft.scratch({"seen"});
  draft.declare({"mine", Sharing::FirstPrivate});
  draft.add(draft.before, "$mine = 0");
  addPiece(draft, concat(R"(
    !$omp atomic update
    $counter = $counter + 2
    $mine = $mine + 2
    )",
                         draft.pick({"!$omp atomic read\n $seen = $counter", "$draw($seen)"}),
                         "\n $out(i) = merge(1, 0, $seen >= $mine)"));
}

/// Additions to `$cell`, which no other thread touches, among other uses of it.
void addMixedUses(Draft &draft, const std::string &subscript) {
  draft.output("cells");
  draft.scratch({"k", "t"});
  draft.bind("cell", "$cells($k)");
  std::string addition = "!$omp atomic update\n $cell = $cell + $value\n";
  std::string use = draft.pick(
      {"$out(i) = $cell", "$cell = iand($cell, 255)", "!$omp atomic read\n $out(i) = $cell",
       "!$omp atomic write\n $cell = $value", "!$omp atomic update\n $cell = min($cell, 1500)",
       "!$omp atomic update\n $cell = ieor($cell, 77)", R"(
    !$omp atomic capture
    $t = $cell
    $cell = $cell + 1
    !$omp end atomic
    $out(i) = $t)"});
  addPiece(draft,
           concat("$k = ", subscript, "\n", addition, use, "\n", draft.oneIn(2) ? addition : ""));
}

/// Each addition is too small to change the sum, though several together would.
void addRounding(Draft &draft) {
  draft.output("sums", realType);
  draft.scratch({"k"});
  draft.add(draft.before, "$sums(0:3) = 2.0_wp**(digits(1.0_wp) + 1)");
  addPiece(draft, "$k = " + draft.pick({"1", "iand($value, 3)"}) + R"(
    !$omp atomic update
    $sums($k) = $sums($k) + 1)");
}

/// One thread draws the tickets in the order of the iterations.
void addTicketsInOrder(Draft &draft) {
  declareCounter(draft);
  draft.scratch({"ticket"});
  addPiece(draft, "$draw($ticket)\n $out(i) = $ticket");
}

} // namespace

void addOwnAtomics(Draft &draft) {
  draft.output("out");
  if (draft.isInOrder && draft.oneIn(4))
    addMixedUses(draft, "iand($value, 3)");
  else if (draft.isInOrder)
    draft.pick({addRounding, addRounding, addTicketsInOrder})(draft);
  else if (draft.oneIn(2))
    addMixedUses(draft, "i");
  else
    draft.pick({addRisingTickets, addList, addReadBack})(draft);
}

void writeAtomics(Draft &draft) {
  if (draft.oneIn(4)) {
    chooseNest(draft, {isSerial});
  } else {
    chooseNest(draft, {isWorksharing});
    draft.isInOrder = draft.oneIn(3);
    if (draft.isInOrder)
      leaveOneThread(draft);
  }
  addOwnAtomics(draft);
}

} // namespace ompjit::generator
