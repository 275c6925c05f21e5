// Names a directive's loop if a CYCLE without a name goes on with it.
//
//   do i = 1, n                    loop_1: do i = 1, n
//     if (skip(i)) cycle    =>       if (skip(i)) cycle loop_1
//   end do                         end do loop_1
//
// Under most combined directives, Flang takes the first form for a branch out of the construct.

#include "lowering/fortran/Rewrites.h"

namespace ompjit::fortran {

void nameCycledLoops(const Outline &outline, Edits &edits) {
  for (const Loop &loop : outline.loops) {
    if (loop.cycles.empty() || loop.holdsLabelledLoop || loop.parent || !loop.construct ||
        !std::holds_alternative<parser::OpenMPLoopConstruct>(loop.construct->node->u))
      continue;
    const auto &start = std::get<parser::Statement<parser::NonLabelDoStmt>>(loop.node->t);
    const auto &end = std::get<parser::Statement<parser::EndDoStmt>>(loop.node->t);
    const auto &given = std::get<std::optional<parser::Name>>(start.statement.t);
    std::string name = given ? given->ToString() : edits.freshName("loop");
    if (!given) {
      // The name follows the statement's label.
      llvm::StringRef text(start.source.begin(), start.source.size());
      edits.insert(text.ltrim("0123456789 ").begin(), name + ":");
      edits.insert(end.source.end(), " " + name);
    }
    for (CharBlock cycle : loop.cycles)
      edits.insert(cycle.end(), " " + name);
  }
}

} // namespace ompjit::fortran
