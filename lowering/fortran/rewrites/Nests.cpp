// Brings the loops under a directive to the rectangular, perfect nests that Flang takes.

#include "lowering/fortran/rewrites/Directives.h"
#include "lowering/fortran/rewrites/LastValues.h"

#include "flang/Parser/tools.h"
#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

using Nest = llvm::SmallVector<const parser::DoConstruct *>;

/// The first loop in `block`, the first in that, and so on.
Nest nestIn(const parser::Block &block, size_t depth) {
  for (const parser::ExecutionPartConstruct &part : block)
    if (const parser::DoConstruct *loop = parser::omp::GetDoConstruct(part);
        loop && loop->IsDoNormal() && depth > 0) {
      Nest nest = nestIn(std::get<parser::Block>(loop->t), depth - 1);
      nest.insert(nest.begin(), loop);
      return nest;
    }
  return {};
}

bool holdsOnlyOneLoop(const parser::DoConstruct &loop) {
  return llvm::count_if(std::get<parser::Block>(loop.t), [](const auto &part) {
           return !parser::Unwrap<parser::ContinueStmt>(part) &&
                  !parser::Unwrap<parser::CompilerDirective>(part);
         }) == 1;
}

bool hasBoundsFrom(const parser::DoConstruct &loop,
                   llvm::ArrayRef<const parser::DoConstruct *> outer, const Outline &outline) {
  CharBlock statement = std::get<0>(loop.t).source;
  return llvm::any_of(outline.names, [&](const parser::Name *name) {
    return statement.Contains(name->source) && llvm::any_of(outer, [&](const auto *other) {
             return other != &loop && indexOf(*other) == textOf(name->source);
           });
  });
}

/// Whether the directive around `construct` takes the loops that it makes.
bool feedsParent(const Construct &construct) {
  const Construct *parent = construct.parent;
  return parent && loopConstructSet.test(parent->id()) &&
         llvm::any_of(*blockOf(*parent), [&](const auto &part) {
           return parser::omp::GetOmp(part) == construct.node;
         });
}

/// How many of the outer loops form a rectangular, perfect nest.
size_t rectangularDepth(const Nest &nest, const Outline &outline) {
  size_t depth = std::min<size_t>(nest.size(), 1);
  while (depth < nest.size() && holdsOnlyOneLoop(*nest[depth - 1]) &&
         !hasBoundsFrom(*nest[depth], llvm::ArrayRef(nest).take_front(depth), outline))
    ++depth;
  return depth;
}

/// The clause that an index needs once its loop is no longer one of the directive's own.
std::string privatise(const parser::DoConstruct &loop, const Construct &construct) {
  bool isListed = lists(construct, {OMPC_private, OMPC_lastprivate}, indexOf(loop));
  Directive id = construct.id();
  if (isListed || loopTransformationSet.test(id))
    return "";
  // `simd` and `loop` leave the last values in their indices.
  bool keepsLast = (allSimdSet.test(id) || allLoopSet.test(id)) && !allTargetSet.test(id) &&
                   !allDistributeSet.test(id);
  return (keepsLast ? " lastprivate(" : " private(") + indexOf(loop).str() + ")";
}

/// Keeps `loop` within one tile, and gives the DO statement of a loop over the tiles.
std::string tileLoop(const parser::DoConstruct &loop, StringRef size, const std::string &start,
                     Edits &edits) {
  const auto &bounds = std::get<parser::LoopControl::Bounds>(loop.GetLoopControl()->u);
  CharBlock lower = bounds.lower.thing.value().source, upper = bounds.upper.thing.value().source;
  std::string step = bounds.step ? bounds.step->thing.value().source.ToString() : "1";
  edits.replace(lower, start);
  edits.replace(upper, llvm::formatv("{0}+min(({1})-1_8,(({2})-{0})/({3}))*({3})", start, size,
                                     textOf(upper), step));
  return llvm::formatv("do {0}={1},{2},({3})*({4})\n", start, textOf(lower), textOf(upper), size,
                       step);
}

bool hasIndex(llvm::ArrayRef<const parser::DoConstruct *> loops, StringRef name) {
  return llvm::any_of(loops, [&](const auto *loop) { return indexOf(*loop) == name; });
}

/// Such bounds cannot be evaluated again inside the construct, where a copy would have no value.
bool hasPrivateBounds(const Nest &nest, const Construct &construct) {
  return llvm::any_of(nest, [&](const auto *loop) {
    return llvm::any_of(identifiersIn(std::get<0>(loop->t).source), [&](CharBlock word) {
      return !hasIndex(nest, textOf(word)) &&
             lists(construct, {OMPC_private, OMPC_lastprivate, OMPC_reduction}, textOf(word));
    });
  });
}

/// Whether the last iteration of the `kept` loops leaves each item of `clause` right, even if the
/// loops within it are empty. That holds for their indices, and for that of the next loop.
bool listsOnlyOuterIndices(const parser::OmpClause &clause, const Nest &nest, size_t kept) {
  return llvm::all_of(
      splitOutsideBrackets(argumentsOf(textOf(clause.source)), ","),
      [&](StringRef item) { return hasIndex(llvm::ArrayRef(nest).take_front(kept + 1), item); });
}

} // namespace

// Writes out the loops of a `tile` that another directive takes, on which Flang crashes.
//
//   !$omp do                      !$omp do private(i)
//   !$omp tile sizes(4)     =>    do start = 1, n, 4
//   do i = 1, n                     do i = start, start + min(3, n - start)
void writeOutTiles(const Outline &outline, semantics::SemanticsContext &, Edits &edits) {
  std::vector<std::pair<const Construct *, std::string>> declarations;
  for (const Construct &construct : llvm::reverse(outline.constructs)) {
    const parser::OmpClause *clause = findClause(construct, OMPC_sizes);
    if (construct.id() != OMPD_tile || !clause || !feedsParent(construct))
      continue;
    const Construct &parent = *construct.parent;
    auto sizes = splitOutsideBrackets(argumentsOf(textOf(clause->source)), ",");
    Nest nest = nestIn(*blockOf(construct), sizes.size());
    if (rectangularDepth(nest, outline) != sizes.size() || sharesLastStatement(parent) ||
        findClause(parent, OMPC_ordered) || findClause(parent, OMPC_linear) ||
        hasPrivateBounds(nest, parent)) {
      edits.refuse(clause->source, "tiling this nest for the directive above is not supported");
      continue;
    }
    std::string loops, ends;
    for (auto [loop, size] : llvm::zip(nest, sizes)) {
      std::string start = edits.freshName("tile");
      declarations.emplace_back(&construct, "integer(8)::" + start + "\n");
      loops += tileLoop(*loop, size, start, edits);
      ends += "\nend do";
      edits.insert(lineOf(*parent.begin, edits).end(), privatise(*loop, parent));
    }
    edits.replace(edits.lineOf(clause->source.begin()), loops);
    if (construct.end)
      edits.replace(lineOf(*construct.end, edits), ends);
    else
      edits.insert(extentOf(construct, edits).end(), ends);
  }
  for (const auto &[construct, line] : declarations)
    declareAround(*construct, line, edits);
}

// Only the rectangular, perfect part of a nest is collapsed. One thread then runs the loops within
// it in order, which is one of the schedules that `collapse` allows.
//
//   !$omp do collapse(2)          !$omp do collapse(1) private(i)
//   do j = 1, n             =>    do j = 1, n
//     do i = 1, j                   do i = 1, j
void collapseRectangles(const Outline &outline, semantics::SemanticsContext &, Edits &edits) {
  // The edits of nested constructs could overlap, so an inner one waits for the next round.
  CharBlock renamed;
  for (const Construct &construct : outline.constructs) {
    size_t depth = collapseDepth(construct);
    if (depth < 2 || !blockOf(construct) || renamed.Contains(construct.begin->source))
      continue;
    Nest nest = nestIn(*blockOf(construct), depth);
    size_t kept = rectangularDepth(nest, outline);
    if (nest.size() != depth || kept >= depth)
      continue;
    // These count the iterations of the whole nest. Its last is in the last of the outer loops,
    // unless a triangle leaves that one empty.
    bool isTriangular =
        llvm::any_of(nest, [&](const auto *loop) { return hasBoundsFrom(*loop, nest, outline); });
    if (isTriangular && !hasPrivateBounds(nest, construct) &&
        storeLastValuesOfTriangle(construct, outline, edits)) {
      renamed = extentOf(construct, edits);
      edits.needsAnotherRound = true;
      continue;
    }
    for (const parser::OmpClause &clause : construct.clauses())
      if (clause.Id() == OMPC_linear || clause.Id() == OMPC_ordered ||
          (clause.Id() == OMPC_lastprivate && isTriangular &&
           !listsOnlyOuterIndices(clause, nest, kept)))
        edits.refuse(clause.source,
                     "this clause is not supported on a triangular or imperfect loop nest");
    std::string clauses = "collapse(" + std::to_string(kept) + ")";
    for (const parser::DoConstruct *loop : llvm::drop_begin(nest, kept))
      clauses += privatise(*loop, construct);
    edits.replace(findClause(construct, OMPC_collapse)->source, clauses);
  }
}

// Under another directive, `unroll partial(n)` makes a loop over groups of n iterations, as
// `tile sizes(n)` does. Elsewhere the factor is only advice, and so is `full`.
void simplifyUnrolling(const Outline &outline, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    if (construct.id() != OMPD_unroll)
      continue;
    const parser::OmpClause *partial = findClause(construct, OMPC_partial);
    if (!feedsParent(construct)) {
      edits.eraseClauses(construct.clauses(), [](const parser::OmpClause &clause) {
        return clause.Id() == OMPC_partial || clause.Id() == OMPC_full;
      });
    } else if (partial) {
      StringRef factor = argumentsOf(textOf(partial->source));
      edits.replace(lineOf(*construct.begin, edits),
                    factor.empty() ? "" : "!$omp tile sizes(" + factor.str() + ")");
      if (construct.end)
        edits.erase(lineOf(*construct.end, edits));
    }
  }
}

} // namespace ompjit::fortran
