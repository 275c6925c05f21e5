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
  const auto &header = std::get<parser::ConcurrentHeader>(control.t);
  const char *next =
      std::get<parser::Name>(std::get<std::list<parser::ConcurrentControl>>(header.t).front().t)
          .source.begin();
  for (int depth = 1; depth > 0; ++next)
    depth += (*next == '(') - (*next == ')');
  edits.erase({next, body.begin()});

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
// Flang does not bring a locality spec's variables into a kernel. One thread runs the loop there,
// so it may update a `reduce` variable in place.
void dropLocalityInKernels(const Outline &outline, semantics::SemanticsContext &, Edits &edits) {
  // An inner loop waits for the next round.
  CharBlock done;
  for (const Loop &loop : outline.loops)
    if (loop.node->IsDoConcurrent() && loop.construct && isInTarget(*loop.construct))
      if (std::optional<CharBlock> body = bodyOf(*loop.node);
          body && !done.Contains(*body) && dropLocality(loop, *body, outline, edits))
        done = *body;
  edits.needsAnotherRound = true;
}

} // namespace ompjit::fortran
