// Statements that one thread runs, and that Flang would lower for many.

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Parser/tools.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

template <typename End, typename Node>
std::optional<CharBlock> extentAs(const parser::ExecutionPartConstruct &part) {
  const auto *node = parser::Unwrap<Node>(part);
  if (!node)
    return std::nullopt;
  return CharBlock(std::get<0>(node->t).source.begin(),
                   std::get<parser::Statement<End>>(node->t).source.end());
}

std::optional<CharBlock> forallOrWhere(const parser::ExecutionPartConstruct &part) {
  const auto *code = std::get_if<parser::ExecutableConstruct>(&part.u);
  if (const auto *line =
          code ? std::get_if<parser::Statement<parser::ActionStmt>>(&code->u) : nullptr)
    if (parser::Unwrap<parser::ForallStmt>(line->statement) ||
        parser::Unwrap<parser::WhereStmt>(line->statement))
      return line->source;
  std::optional<CharBlock> forall = extentAs<parser::EndForallStmt, parser::ForallConstruct>(part);
  return forall ? forall : extentAs<parser::EndWhereStmt, parser::WhereConstruct>(part);
}

template <typename... Specs>
bool hasLocality(const Loop &loop) {
  return loop.node->IsDoConcurrent() &&
         llvm::any_of(
             std::get<1>(std::get<2>(loop.node->GetLoopControl()->u).t),
             [](const auto &spec) { return (std::holds_alternative<Specs>(spec.u) || ...); });
}

bool mayReduceOuterLocal(const Loop &loop) {
  using Spec = parser::LocalitySpec;
  for (const Loop *outer = loop.parent; outer; outer = outer->parent)
    if (hasLocality<Spec::Local, Spec::LocalInit>(*outer))
      return hasLocality<Spec::Reduce>(loop);
  return false;
}

bool dropLocality(const Loop &loop, CharBlock body, const Outline &outline, Edits &edits) {
  const auto &control = std::get<parser::LoopControl::Concurrent>(loop.node->GetLoopControl()->u);
  const auto &specs = std::get<std::list<parser::LocalitySpec>>(control.t);
  std::vector<std::pair<const parser::Name *, bool>> locals;
  for (const parser::LocalitySpec &spec : specs) {
    const auto *initialised = std::get_if<parser::LocalitySpec::LocalInit>(&spec.u);
    const auto *plain = std::get_if<parser::LocalitySpec::Local>(&spec.u);
    if (!initialised && !plain)
      continue;
    for (const parser::Name &name : plain ? plain->v : initialised->v) {
      if (!declareLike(name, ""))
        return false;
      locals.emplace_back(&name, !plain);
    }
  }
  if (specs.empty())
    return false;

  // The specs follow the header's closing parenthesis.
  StringRef header = textOf(std::get<0>(loop.node->t).source).split('(').second;
  edits.erase({takeOutsideBrackets(header, ")").end() + 1, body.begin()});

  std::string declarations, copies;
  for (auto [name, isInitialised] : locals) {
    std::string copy = edits.freshName(name->ToString());
    declarations += declareLike(*name, copy).value_or("");
    if (isInitialised)
      copies += copy + "=" + name->ToString() + "\n";
    renameVariable(*name, copy, body, outline, edits);
  }
  edits.insert(body.begin(), "\nblock\n" + declarations + copies + "continue");
  edits.insert(body.end(), "end block\n");
  return true;
}

} // namespace

// Flang gives FORALL and WHERE under `workshare` to one thread, yet shares out the array
// assignments in them, so that some run twice. Under `critical` it shares out nothing.
void guardForallInWorkshare(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    if (construct.id() != OMPD_workshare && construct.id() != OMPD_parallel_workshare)
      continue;
    const auto &region = std::get<parser::OmpBlockConstruct>(construct.node->u);
    for (const parser::ExecutionPartConstruct &part : std::get<parser::Block>(region.t))
      if (std::optional<CharBlock> extent = forallOrWhere(part)) {
        std::string directive = "critical(" + edits.freshName("workshare") + ")\n";
        edits.insert(extent->begin(), "\n!$omp " + directive);
        edits.insert(extent->end(), "\n!$omp end " + directive);
      }
  }
}

//   do concurrent(i = 1:n) local(t) reduce(+: s)    =>    do concurrent(i = 1:n)
//                                                           block; real :: t_1
//
// Flang does not bring a locality spec's variables into a kernel, and crashes if an inner loop
// reduces an outer one's local. One thread runs the loop in both cases, so it may update a `reduce`
// variable in place.
void dropSerialLocality(const Outline &outline, semantics::SemanticsContext &, Edits &edits) {
  // An inner loop waits for the next round.
  CharBlock done;
  for (const Loop &loop : outline.loops)
    if (loop.node->IsDoConcurrent() &&
        ((loop.construct && isInTarget(*loop.construct)) || mayReduceOuterLocal(loop)))
      if (std::optional<CharBlock> body = bodyOf(*loop.node);
          body && !done.Contains(*body) && dropLocality(loop, *body, outline, edits))
        done = *body;
  edits.needsAnotherRound = true;
}

} // namespace ompjit::fortran
