// Names a directive's loop if a CYCLE without a name goes on with it.
//
//   do i = 1, n                    loop_1: do i = 1, n
//     if (skip(i)) cycle    =>       if (skip(i)) cycle loop_1
//   end do                         end do loop_1
//
// Under most combined directives, Flang takes the first form for a branch out of the construct.
// A loop such as `do 10 i = 1, n` is a construct only after semantic analysis, and gets an END DO.

#include "lowering/fortran/rewrites/Cycles.h"

#include "lowering/fortran/rewrites/Directives.h"

namespace ompjit::fortran {

constexpr char labelCharacters[] = "0123456789 ";

bool giveName(const Loop &loop, const std::string &name, Edits &edits) {
  const auto &start = std::get<parser::Statement<parser::NonLabelDoStmt>>(loop.node->t);
  // The name follows the statement's own label.
  StringRef keyword = textOf(start.source).ltrim(labelCharacters);
  StringRef control = keyword.drop_front(strlen("do")).ltrim(labelCharacters);
  CharBlock head(keyword.begin(), control.begin());
  if (textOf(head).rtrim() == "do") {
    edits.insert(std::get<parser::Statement<parser::EndDoStmt>>(loop.node->t).source.end(),
                 " " + name);
  } else {
    const Construct &construct = *loop.construct;
    if (sharesLastStatement(construct))
      return false;
    const char *end =
        construct.end ? lineOf(*construct.end, edits).begin() : extentOf(construct, edits).end();
    StringRef text = textOf({head.begin(), end}).rtrim();
    std::string last = withoutBlanks(edits.lineOf(text.end() - 1));
    bool hasEndDo = StringRef(last).ltrim(labelCharacters).rtrim() == "enddo";
    edits.insert(text.end(), (hasEndDo ? " " : "\nend do ") + name);
  }
  edits.replace(head, name + ":do ");
  return true;
}

void nameCycledLoops(const Outline &outline, semantics::SemanticsContext &, Edits &edits) {
  for (const Loop &loop : llvm::reverse(outline.loops)) {
    if (loop.cycles.empty() || loop.parent || !loop.construct ||
        !std::holds_alternative<parser::OpenMPLoopConstruct>(loop.construct->node->u))
      continue;
    const auto &start = std::get<parser::Statement<parser::NonLabelDoStmt>>(loop.node->t);
    const auto &given = std::get<std::optional<parser::Name>>(start.statement.t);
    std::string name = given ? given->ToString() : edits.freshName("loop");
    if (given || giveName(loop, name, edits))
      for (CharBlock cycle : loop.cycles)
        edits.insert(cycle.end(), " " + name);
  }
}

} // namespace ompjit::fortran
