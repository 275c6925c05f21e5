#include "tests/property/Roles.h"

namespace ompjit::nests {
namespace {

using enum Operation;

Role dealOwn(Draft &draft, const Variable &variable, Construct construct, const Nest *nest,
             bool ordered) {
  bool scalar = variable.count == 1;
  if (construct == Construct::Parallel && !draft.oneIn(4))
    return Role::Own;
  if (scalar && ordered)
    return Role::Ordered;
  if (nest && !scalar && nest->total <= variable.count && !draft.oneIn(4))
    return Role::Spread;
  Role role = draft.pick({Role::Read, Role::Read, Role::Reduce, Role::Reduce, Role::Atomic,
                          Role::Critical, Role::Scratch});
  bool inTeam = construct == Construct::Parallel || construct == Construct::Loop;
  if ((!scalar && (role == Role::Reduce || role == Role::Scratch)) ||
      (role == Role::Critical && !inTeam))
    return Role::Read;
  return role;
}

} // namespace

std::string share(Draft &draft, Scope &scope, Construct construct, const Nest *nest, bool ordered) {
  // These constructs split what was one thread's among several.
  bool splits = construct == Construct::Parallel || construct == Construct::Simd;
  std::vector<std::string> privates, reductions;
  for (Variable &variable : scope.variables) {
    bool dealt = variable.role == Role::Own;
    if (dealt) {
      variable.role = dealOwn(draft, variable, construct, nest, ordered);
      variable.operation = draft.pick({Add, Add, Xor, Max});
    }
    if (variable.role == Role::Pending && construct == Construct::Loop) {
      variable.role = Role::Reduce;
      dealt = true;
    }
    auto clause = [&](std::vector<std::string> &items, const std::string &symbol, Value inner) {
      items.push_back(concat(symbol, " ", variable.address.name(), " -> ", inner.name()));
      variable.address = inner;
    };
    if (variable.role == Role::Reduce && (dealt || splits))
      clause(reductions, reductionName(variable.operation), draft.out.alias(variable.address));
    else if (variable.role == Role::Scratch && (dealt || splits || draft.oneIn(3)))
      clause(privates, "@private", draft.out.privateCopy(1));
    else if (variable.role == Role::Read && variable.count == 1 && construct != Construct::Simd &&
             draft.oneIn(3))
      clause(privates, "@firstprivate", draft.out.alias(variable.address));
  }
  auto write = [](const char *name, const std::vector<std::string> &items) {
    auto type = [](const std::string &) { return pointerType; };
    return items.empty() ? ""
                         : concat(" ", name, "(", list(items, std::identity()), " : ",
                                  list(items, type), ")");
  };
  return write("private", privates) + write("reduction", reductions);
}

} // namespace ompjit::nests
