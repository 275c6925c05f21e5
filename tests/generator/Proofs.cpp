// Loops that one thread runs in order, and whose iterations only just meet, or only just do not.
#include "tests/generator/Kinds.h"
#include "tests/generator/Nest.h"
#include "tests/generator/Pieces.h"

namespace ompjit::generator {
namespace {

/// Most are zero, so that one alone decides.
std::string offset(Draft &draft) {
  return draft.oneIn(4) ? draft.pick({" + 1", " - 1", " + 2", " - shift", " + lag"}) : "";
}

/// A loop over `$k` that stays from 1 to `rows`.
std::string rowLoop(Draft &draft) {
  if (draft.oneIn(8))
    return "$k = 1\n do while (2*$k <= rows)\n $k = 2*$k";
  return "do $k = " + draft.pick({"1, rows", "1, rows", "1, rows", "2, rows", "1, rows - 1",
                                  "rows, 1, -1", "1, rows, 2", "1, rows + zero",
                                  "1, 1 + mod(src(i), rows)", "1 + mod(i, 3), rows"});
}

/// Each iteration has a row or column of a shared array, and may stray into its neighbours'.
void addStripes(Draft &draft) {
  auto [shape, element] = draft.pick<std::pair<const char *, const char *>>(
      {{"(-8:rows + 8, -margin:n*m + margin)", "($row, $own)"},
       {"(-margin:n*m + margin, -8:rows + 8)", "($own, $row)"},
       {"(-margin:n*m + margin, -8:rows + 8, 2)", "($own, $row, 1 + iand($k, 1))"},
       {"(-20*margin:20*(n*m + margin))", "($row + rows*($own))"},
       {"(-20*margin:20*(n*m + margin))", "($row + (rows + 1 - shift)*($own))"},
       {"(-10*(n*m + margin):20*(n*m + margin))", "($own + (n*m + 1 - lag)*($row))"}});
  draft.declare({"grid", Sharing::Shared, integerType, shape});
  draft.add(draft.before, "$grid = 1");
  draft.compareAfter("sum($grid)");
  auto access = [&] {
    draft.bind("own", "i" + offset(draft));
    draft.bind("row", draft.oneIn(6) ? "1 + mod(src(i) + $k, rows)" : "$k" + offset(draft));
    return draft.expand(concat("$grid", element));
  };
  std::string stored = access(), loaded = access();
  addPiece(draft, concat(rowLoop(draft), "\n", stored, " = iand(3*", loaded,
                         " + $value + $k, 1023)\n end do"));
}

/// A private array that the first iteration fills, and the others may fill only in part.
void addLeftovers(Draft &draft) {
  draft.output("out");
  draft.declare({"kept", Sharing::Private, integerType, "(0:rows + 1)"});
  std::string fill = draft.pick({"$kept($k) = $value", "$kept($k) = $value",
                                 "if ($test) $kept($k) = i", "$kept(rows + 1 - $k) = i + $k",
                                 "$kept($k) = iand($kept($k - 1) + $value, 1023)"});
  std::string read = draft.pick({"$k", "$k", "$k - 1", "$k + 1", "1 + mod(src(i) + $k, rows)"});
  addPiece(draft,
           concat("if ($at == 0) $kept = 5\n",
                  draft.pick({"", "$kept(0) = i\n $kept(rows + 1) = 0\n"}), rowLoop(draft), "\n",
                  fill, "\n end do\n", rowLoop(draft), "\n $out(i) = iand(3*$out(i) + $kept(", read,
                  "), 1023)\n end do"),
           Freedom::Call);
}

} // namespace

void writeProof(Draft &draft) {
  chooseNest(draft, {[](const Form &form) { return isWorksharing(form) && !form.has("teams"); }});
  leaveOneThread(draft);
  draft.isInOrder = true;
  draft.scratch({"k"});
  draft.pick({addStripes, addStripes, addLeftovers})(draft);
}

} // namespace ompjit::generator
