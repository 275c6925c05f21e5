#include "tests/generator/Pieces.h"

#include <regex>

namespace ompjit::generator {
namespace {

bool mentions(const std::string &code, const std::string &name) {
  return std::regex_search(code, std::regex(concat("\\b", name, "\\b")));
}

/// Moves `code` into a subroutine, and returns the call. Each variable is passed once and is
/// declared as in the caller, so no argument is aliased or copied.
std::string outline(Draft &draft, const std::string &code) {
  std::string arguments = "n, m, zero", declarations = "integer, intent(in) :: n, m, zero\n";
  for (const Variable &variable : draft.variables) {
    if (variable.sharing == Sharing::ThreadPrivate || mentions(arguments, variable.name) ||
        !mentions(code, variable.name))
      continue;
    arguments += ", " + variable.name;
    declarations += declaration(draft, variable);
  }
  std::string head = concat("piece", draft.procedures.size(), "(", arguments, ")");
  draft.procedures +=
      concat("subroutine ", head, "\n", draft.form.has("target") ? "!$omp declare target\n" : "",
             declarations, code, "\nend subroutine\n");
  return "call " + head;
}

} // namespace

std::string declaration(const Draft &draft, const Variable &variable) {
  if (variable.sharing == Sharing::Compared)
    return concat(variable.type, draft.hasTargets ? ", target" : "", " :: ", variable.name,
                  draft.argumentShape, "\n");
  return concat(variable.type, variable.sharing == Sharing::Input ? ", intent(in)" : "",
                " :: ", variable.name, variable.shape, "\n");
}

void addPiece(Draft &draft, std::string_view text, Freedom freedom) {
  std::string code = draft.expand(text);
  if (draft.isPlain)
    freedom = Freedom::None;
  if (freedom >= Freedom::Call && draft.oneIn(4))
    code = outline(draft, code);
  if (freedom >= Freedom::Repeat && draft.oneIn(6)) {
    draft.scratch({"again"});
    code = draft.expand(concat("do $again = 1, ", draft.pick({"2", "1 + mod(src(i), 3)"}), "\n")) +
           code + "\nend do";
  }
  if (freedom >= Freedom::Skip && draft.oneIn(4))
    code = draft.expand("if ($test) then\n") + code + "\nend if";
  // Pieces share no variable that they write, so their order is free.
  draft.body = draft.oneIn(2) ? concat(draft.body, code, "\n") : concat(code, "\n", draft.body);
}

} // namespace ompjit::generator
