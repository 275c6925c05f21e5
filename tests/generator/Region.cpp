#include "tests/generator/Region.h"

namespace ompjit::generator {
namespace {

/// The construct that gives each thread its own variables for as long as it lives.
const char *threadConstruct(const Form &form) {
  return form.has("parallel") ? "parallel" : form.has("teams") ? "teams" : "target";
}

/// The clauses that `variable` needs on `directive`.
std::string sharingClauses(const Draft &draft, const Directive &directive,
                           const Variable &variable) {
  const Form &form = draft.form;
  const Directive &innermost = form.inner.name.empty() ? form.outer.back() : form.inner;
  auto clauseIf = [&](bool isNeeded, const std::string &head) {
    return isNeeded ? concat(" ", head, variable.name, ")") : "";
  };
  std::string map = clauseIf(directive.has("target"), "map(tofrom: ");
  bool makesThreads = directive.has(threadConstruct(form));
  switch (variable.sharing) {
  case Sharing::Input:
  case Sharing::Compared:
  case Sharing::Implicit:
    return "";
  case Sharing::Shared:
    return map;
  case Sharing::Scratch:
    return clauseIf(&directive == &innermost, "private(");
  case Sharing::Private:
    return clauseIf(makesThreads, "private(");
  case Sharing::FirstPrivate:
    return clauseIf(makesThreads, "firstprivate(");
  case Sharing::ThreadPrivate:
    return clauseIf(makesThreads, "copyin(");
  case Sharing::LastPrivate:
    return directive.isLoop() ? clauseIf(true, "lastprivate(") : map;
  case Sharing::Reduction:
    return map + clauseIf(directive.has("teams") ||
                              (directive.isLoop() && directive.name != "distribute"),
                          concat("reduction(", variable.operation, ": "));
  }
  return "";
}

/// The second loop of a region uses no reduction or `lastprivate` variable of the first.
std::string writeDirective(const Draft &draft, const Directive &directive, bool isSecond = false) {
  std::string line = "!$omp " + directive.name;
  if (directive.isLoop() && draft.nest.isCollapsed)
    line += " collapse(2)";
  for (const auto &[construct, clauses] : draft.clauses)
    if (directive.has(construct))
      line += clauses;
  for (const Variable &variable : draft.variables)
    if (!isSecond || variable.sharing == Sharing::Scratch)
      line += sharingClauses(draft, directive, variable);
  return line + "\n";
}

std::string writeNest(const Draft &draft, const Loops &loops, const std::string &body) {
  std::string code = concat(loops.element, "\n", body);
  if (!loops.inner.empty())
    code = concat(draft.form.inner.name.empty() ? "" : writeDirective(draft, draft.form.inner),
                  loops.inner, "\n", code, "end do\n");
  return concat(loops.outer, "\n", code, "end do\n");
}

} // namespace

std::string writeRegion(Draft &draft) {
  std::string code = writeNest(draft, draft.loops, draft.body);
  for (size_t index = draft.form.outer.size(); index-- > 0;) {
    const Directive &directive = draft.form.outer[index];
    if (!directive.isLoop()) {
      std::string construct = directive.name.substr(directive.name.rfind(' ') + 1);
      code = concat(draft.opening[construct], code, draft.closing[construct], "!$omp end ",
                    directive.name, "\n");
    } else if (!draft.secondBody.empty()) {
      if (directive.name == "do" && !draft.waitsForFirst)
        code += "!$omp end do nowait\n";
      code += writeDirective(draft, directive, /*isSecond=*/true) +
              writeNest(draft, draft.secondLoops, draft.secondBody);
    }
    code = writeDirective(draft, directive) + code;
  }
  return code;
}

} // namespace ompjit::generator
