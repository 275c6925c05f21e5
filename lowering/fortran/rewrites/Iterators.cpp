// Turns an iterator on `target update`, `target enter data` or `target exit data` into a loop.
//
//   !$omp target update to(iterator(k = 1:n): a(k)%p)    =>    do k = 1, n
//                                                                !$omp target update to(a(k)%p)
//
// The other items, which may hold the iterated ones, arrive first and leave last. Each directive
// keeps the `depend` clauses and runs at once, as a task always may.

#include "lowering/fortran/rewrites/Directives.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

bool movesData(Clause kind) { return kind == OMPC_to || kind == OMPC_from || kind == OMPC_map; }

bool hasIterator(const parser::OmpClause &clause) {
  return movesData(clause.Id()) && modifiersOf(clause).contains("iterator");
}

/// `directive` has all but the items. Nothing if it names a variable that an iterator would hide.
std::optional<std::string> loopsFor(const parser::OmpClause &clause, const std::string &directive) {
  std::string declarations, loops, ends;
  llvm::SmallVector<StringRef> modifiers;
  for (StringRef modifier : splitOutsideBrackets(modifiersOf(clause), ",")) {
    if (!modifier.starts_with("iterator")) {
      modifiers.push_back(modifier);
      continue;
    }
    for (StringRef iterator : splitOutsideBrackets(argumentsOf(modifier), ",")) {
      auto sides = splitOutsideBrackets(iterator, "=");
      auto typeAndName = splitOutsideBrackets(sides.front(), ":");
      std::string name = typeAndName.back().str(), others = directive + " " + sides.back().str();
      if (llvm::is_contained(identifiersIn(others), CharBlock(name)))
        return std::nullopt;
      declarations +=
          (typeAndName.size() > 1 ? typeAndName.front().str() : "integer") + "::" + name + "\n";
      loops += "do " + name + "=" + llvm::join(splitOutsideBrackets(sides.back(), ":"), ",") + "\n";
      ends += "end do\n";
    }
  }
  return "block\n" + declarations + loops + directive + " " +
         getOpenMPClauseName(clause.Id()).str() + "(" + llvm::join(modifiers, ",") +
         (modifiers.empty() ? "" : ":") + afterModifiers(clause).str() + ")\n" + ends +
         "end block\n";
}

void expand(const Construct &construct, Edits &edits) {
  std::string directive =
      "!$omp " + construct.begin->DirName().source.ToString() +
      clausesWhere(construct, [](Clause kind) { return !movesData(kind) && kind != OMPC_nowait; });
  std::string iterated, plain;
  for (const parser::OmpClause &clause : construct.clauses()) {
    if (hasIterator(clause)) {
      std::optional<std::string> loops = loopsFor(clause, directive);
      if (!loops)
        return;
      iterated += *loops;
    } else if (movesData(clause.Id())) {
      plain += " " + clause.source.ToString();
    }
  }
  if (!plain.empty())
    plain = directive + plain + "\n";
  // A first statement keeps a BLOCK from being taken for the whole of an enclosing region.
  edits.replace(lineOf(*construct.begin, edits),
                "continue\n" + (construct.id() == OMPD_target_exit_data ? iterated + plain
                                                                        : plain + iterated));
}

} // namespace

void expandIterators(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs)
    if (llvm::is_contained({OMPD_target_update, OMPD_target_enter_data, OMPD_target_exit_data},
                           construct.id()) &&
        llvm::any_of(construct.clauses(), hasIterator))
      expand(construct, edits);
}

} // namespace ompjit::fortran
