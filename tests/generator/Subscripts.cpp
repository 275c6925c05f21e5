// Subscripts in which no operation overflows, although one would after reassociation.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {

void addHugeSubscript(Draft &draft) {
  draft.output("out");
  draft.scratch({"far"});
  draft.bind("top", draft.pick({"huge(0)", "(huge(0) - zero)", "(huge(0) - lag)"}));
  draft.bind("offset", concat(draft.between(1, margin)));
  // Each pair sets `$far`, and gives an element of the iteration's own from it.
  auto [far, own] = draft.pick<std::pair<const char *, const char *>>(
      {{"$top - i", "$top - $far + $offset"},
       {"$top - $total + i", "$top - $far + $offset"},
       {"$top - $total + i", "$far - $top + $total"},
       {"i - $top", "$far + $top - $offset"},
       {"i - $top", "$far - 1 + $top + lag"},
       {"$top - 2*i", "($top - $far)/2 + $offset"}});
  draft.bind("own", own);
  addPiece(draft, concat("$far = ", far, "\n",
                         draft.pick({"$out($own) = $value", "$out(i) = src($own)",
                                     "$out($own) = $out($own) + iand($far, 255)"})));
}

void writeHugeSubscripts(Draft &draft) {
  bool countsNearHuge = !draft.oneIn(3);
  chooseNest(draft, {.countsNearHuge = countsNearHuge});
  if (!countsNearHuge)
    return addHugeSubscript(draft);
  draft.output("out");
  std::string own =
      draft.nest.hasTwoLoops ? draft.pick({"$at", "$total - $at"}) : draft.loops.distance;
  draft.bind("own", concat(own, " + ", draft.between(1, margin - 8)));
  addPiece(draft, draft.pick({"$out($own) = 1", "$out($own) = $value", "$out(i) = src($own)"}));
}

} // namespace ompjit::generator
