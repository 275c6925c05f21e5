// `lastprivate` on `distribute` and on `loop`, which Flang refuses, and the index of a `loop`,
// which is lastprivate with no clause.
//
//   !$omp distribute lastprivate(t)          !$omp distribute private(t_1)
//   do i = 1, n                              do i = 1, n
//     t = f(i)                         =>      t_1 = f(i)
//   end do                                     if (i == n) t = t_1
//                                            end do
//
// One iteration stores, and the end of the construct makes that visible, as OpenMP has it.

#include "lowering/fortran/rewrites/LastValues.h"

#include "lowering/fortran/rewrites/Cycles.h"
#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Parser/tools.h"
#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm::omp;
using Fortran::semantics::Symbol;
using Bounds = Fortran::parser::LoopControl::Bounds;

namespace ompjit::fortran {
namespace {

const Bounds *boundsOf(const Loop &loop) {
  return loop.node->IsDoNormal() ? &std::get<Bounds>(loop.node->GetLoopControl()->u) : nullptr;
}

std::string stepOf(const Bounds &bounds) {
  return bounds.step ? "(" + bounds.step->thing.value().source.ToString() + ")" : "1";
}

bool isIndexOf(const Loop &loop, const Symbol &variable) {
  const Symbol *index = boundsOf(loop) ? boundsOf(loop)->name.thing.symbol : nullptr;
  return index && &index->GetUltimate() == &variable.GetUltimate();
}

/// The loops that the directive shares out, outermost first. Empty unless they are a perfect nest.
std::vector<const Loop *> nestOf(const Construct &construct, const Outline &outline) {
  size_t depth = collapseDepth(construct);
  std::vector<const Loop *> nest;
  for (const Loop &loop : outline.loops)
    if (nest.size() < depth && loop.construct == &construct && boundsOf(loop) &&
        loop.parent == (nest.empty() ? nullptr : nest.back()))
      nest.push_back(&loop);
  for (size_t level = 0; level + 1 < nest.size(); ++level)
    if (std::get<parser::Block>(nest[level]->node->t).size() != 1)
      return {};
  return nest.size() == depth ? nest : std::vector<const Loop *>();
}

/// The innermost construct around `loop`, or `loop` itself, that a value of `index` cannot usefully
/// leave: it would be a copy's, or that of any iteration.
const Construct *horizonOf(const Construct &loop, const parser::Name &index) {
  const Construct *outer = &loop;
  while (outer && !copiesScalar(*outer, index) &&
         (outer == &loop || !std::holds_alternative<parser::OpenMPLoopConstruct>(outer->node->u)))
    outer = outer->parent;
  return outer;
}

/// Whether code can read the variable by another name, or in another file.
bool hasUnseenReaders(const Symbol &variable) {
  return semantics::IsDummy(variable) || semantics::IsFunctionResult(variable) ||
         variable.owner().IsModule() || semantics::FindCommonBlockContaining(variable) ||
         variable.test(Symbol::Flag::InNamelist);
}

/// Whether something outside the loops that set `index` may read it. To store the others would only
/// cost time.
bool isReadOutside(const parser::Name &index, const Construct &construct, const Outline &outline,
                   const Edits &edits) {
  const Symbol &variable = index.symbol->GetUltimate();
  const Construct *horizon = horizonOf(construct, index);
  if (horizon == &construct)
    return false;
  CharBlock own = extentOf(construct, edits);
  CharBlock region = horizon ? extentOf(*horizon, edits) : CharBlock();
  auto follows = [&](CharBlock place) {
    return !own.Contains(place) && (!horizon || region.Contains(place));
  };
  // A procedure that the region calls may read it too.
  bool reachesFar = !horizon || llvm::any_of(outline.names, [&](const parser::Name *name) {
    return name->symbol && follows(name->source) && semantics::IsProcedure(*name->symbol) &&
           !name->symbol->GetUltimate().attrs().test(semantics::Attr::INTRINSIC);
  });
  bool hasAliases = variable.attrs().HasAny({semantics::Attr::TARGET, semantics::Attr::POINTER}) ||
                    semantics::FindEquivalenceSet(variable);
  if (hasAliases || (reachesFar && hasUnseenReaders(variable)))
    return true;

  auto isSetAround = [&](CharBlock use) {
    return llvm::any_of(outline.loops, [&](const Loop &loop) {
      std::optional<CharBlock> body = isIndexOf(loop, variable) ? bodyOf(*loop.node) : std::nullopt;
      return body && body->Contains(use);
    });
  };
  const semantics::Scope &unit = semantics::GetProgramUnitContaining(*index.symbol);
  for (const Construct &other : outline.constructs)
    for (const parser::OmpClause &clause : other.clauses())
      if (follows(clause.source) && !isSetAround(clause.source) &&
          !llvm::is_contained({OMPC_private, OMPC_lastprivate, OMPC_shared}, clause.Id()) &&
          llvm::is_contained(identifiersIn(clause.source), index.source) &&
          unit.sourceRange().Contains(clause.source))
        return true;
  return llvm::any_of(outline.designators, [&](const parser::Designator *use) {
    const parser::Name &name = parser::GetFirstName(*use);
    return name.symbol && &name.symbol->GetUltimate() == &variable && !isSetAround(name.source) &&
           (follows(name.source) ||
            (reachesFar && &semantics::GetProgramUnitContaining(*name.symbol) != &unit));
  });
}

std::vector<const parser::Name *> lastprivateVariables(const Construct &construct,
                                                       llvm::ArrayRef<const Loop *> nest,
                                                       const Outline &outline, const Edits &edits) {
  std::vector<const parser::Name *> variables;
  for (const parser::OmpClause &clause : construct.clauses()) {
    if (clause.Id() != OMPC_lastprivate)
      continue;
    // `conditional` and common blocks stay errors.
    if (!modifiersOf(clause).empty() || textOf(clause.source).contains('/'))
      return {};
    for (const parser::Designator *item : itemsOf(clause))
      variables.push_back(&parser::GetFirstName(*item));
  }
  if (allLoopSet.test(construct.id()))
    for (const Loop *loop : nest)
      if (const parser::Name &index = boundsOf(*loop)->name.thing;
          index.symbol && !lists(construct, {OMPC_private}, textOf(index.source)) &&
          !lists(construct, {OMPC_lastprivate}, textOf(index.source)) &&
          isReadOutside(index, construct, outline, edits))
        variables.push_back(&index);
  return variables;
}

/// Runs `statements` at the end of each iteration, even of one that CYCLE cuts short.
void appendToBody(const Loop &loop, CharBlock body, const std::string &statements,
                  const Outline &outline, Edits &edits) {
  std::vector<CharBlock> cycles = loop.cycles;
  const auto &start = std::get<parser::Statement<parser::NonLabelDoStmt>>(loop.node->t);
  if (const auto &own = std::get<std::optional<parser::Name>>(start.statement.t))
    for (const parser::Name *name : outline.names)
      if (body.Contains(name->source) && name->source == own->source)
        if (llvm::StringRef before = textOf({body.begin(), name->source.begin()}).rtrim();
            before.consume_back("cycle"))
          cycles.emplace_back(before.end(), name->source.end());
  if (!cycles.empty()) {
    std::string block = edits.freshName("body");
    edits.insert(body.begin(), "\n" + block + ":block");
    for (CharBlock cycle : cycles)
      edits.replace(rangeOf(textOf(cycle).ltrim("0123456789 ")), "exit " + block);
    edits.insert(body.end(), "end block " + block + "\n");
  }
  edits.insert(body.end(), statements);
}

bool canCopy(llvm::ArrayRef<const parser::Name *> variables, const Construct &construct) {
  return !variables.empty() && llvm::all_of(variables, [&](const parser::Name *variable) {
    return declareLike(*variable, "") &&
           !lists(construct, {OMPC_firstprivate}, textOf(variable->source));
  });
}

/// New names, by the old ones.
using Names = std::map<std::string, std::string>;

struct Copies {
  Names names;
  std::string declarations, clauses;
  std::string stores; ///< For the last iteration to run.

  /// Puts the copies in the place of the `lastprivate` clauses.
  void declare(const Construct &construct, Edits &edits) const {
    edits.eraseClauses(construct.clauses(), [](const parser::OmpClause &clause) {
      return clause.Id() == OMPC_lastprivate;
    });
    edits.insert(construct.begin->source.end(), clauses);
    declareAround(construct, declarations, edits);
  }
};

/// Has the loops work on private copies of `variables`.
Copies makeCopies(llvm::ArrayRef<const parser::Name *> variables, const Construct &construct,
                  llvm::ArrayRef<const Loop *> nest, const Outline &outline, Edits &edits) {
  Copies copies;
  for (const parser::Name *variable : variables) {
    std::string name = variable->ToString(), copy = copies.names[name] = edits.freshName(name);
    copies.declarations += declareLike(*variable, copy).value_or("");
    renameVariable(*variable, copy, bodyOf(construct, edits), outline, edits);
    copies.stores += name + "=" + copy;
    for (const Loop *loop : nest)
      if (isIndexOf(*loop, *variable->symbol))
        copies.stores += "+" + stepOf(*boundsOf(*loop));
    copies.stores += "\n";
    copies.clauses += " private(" + copy + ")";
    if (allTargetSet.test(construct.id()) &&
        !lists(construct, {OMPC_map}, textOf(variable->source)))
      copies.clauses += " map(tofrom:" + name + ")";
    if (findClause(construct, OMPC_default) || allTaskloopSet.test(construct.id()))
      copies.clauses += " shared(" + name + ")";
  }
  return copies;
}

std::string renamed(CharBlock expression, const Names &names) {
  std::string text;
  const char *done = expression.begin();
  for (CharBlock word : identifiersIn(expression))
    if (auto found = names.find(word.ToString()); found != names.end()) {
      text += std::string(done, word.begin()) + found->second;
      done = word.end();
    }
  return text + std::string(done, expression.end());
}

/// Runs `statements` if the innermost loop, which has just ended, ran the nest's last iteration.
std::string ifNoneFollows(llvm::ArrayRef<const Loop *> nest, const std::string &statements,
                          Edits &edits) {
  std::string search = edits.freshName("search"), declarations, searches;
  Names indices;
  for (size_t first = nest.size() - 1; first-- > 0;) {
    // The iterations that differ from this one first in the index of that loop.
    std::string ends;
    for (const Loop *loop : nest.drop_front(first)) {
      const Bounds &bounds = *boundsOf(*loop);
      std::string index = bounds.name.thing.ToString(), step = stepOf(bounds);
      if (!indices.count(index))
        declarations +=
            declareLike(bounds.name.thing, indices[index] = edits.freshName(index)).value_or("");
      step = renamed(rangeOf(step), indices);
      searches +=
          llvm::formatv("do {0}={1},{2},{3}\n", indices[index],
                        loop == nest[first] ? index + "+" + step
                                            : renamed(bounds.lower.thing.value().source, indices),
                        renamed(bounds.upper.thing.value().source, indices), step);
      ends += "end do\n";
    }
    searches += "exit " + search + "\n" + ends;
  }
  const Bounds &innermost = *boundsOf(*nest.back());
  return llvm::formatv("if({0}/=({1}))then\n{2}:block\n{3}{4}{5}end block {2}\nend if\n",
                       textOf(innermost.name.thing.source),
                       textOf(innermost.lower.thing.value().source), search, declarations, searches,
                       statements);
}

bool rewrite(const Construct &construct, const Outline &outline, Edits &edits) {
  std::vector<const Loop *> nest = nestOf(construct, outline);
  std::vector<const parser::Name *> variables =
      lastprivateVariables(construct, nest, outline, edits);
  if (nest.empty() || !canCopy(variables, construct))
    return false;
  std::optional<CharBlock> body = bodyOf(*nest.back()->node);
  if (!body) {
    // The next round finds a loop with an END DO.
    if (nest.size() == 1 && giveName(*nest.front(), edits.freshName("loop"), edits))
      return true;
    edits.refuse(variables.front()->source,
                 "the last value of '" + variables.front()->ToString() +
                     "' is not supported on nested loops that end at a label");
    return false;
  }

  Copies copies = makeCopies(variables, construct, nest, outline, edits);
  std::vector<std::string> tests;
  for (const Loop *loop : nest) {
    const Bounds &bounds = *boundsOf(*loop);
    std::string left = "((" + bounds.upper.thing.value().source.ToString() + ")-" +
                       renamed(bounds.name.thing.source, copies.names) + ")";
    tests.push_back(left + "/" + stepOf(bounds) + "==0");
  }
  appendToBody(*nest.back(), *body,
               "if(" + llvm::join(tests, ".and.") + ")then\n" + copies.stores + "end if\n", outline,
               edits);
  copies.declare(construct, edits);
  return true;
}

} // namespace

bool storeLastValuesOfTriangle(const Construct &construct, const Outline &outline, Edits &edits) {
  std::vector<const Loop *> nest = nestOf(construct, outline);
  if (nest.size() < 2)
    return false;
  std::vector<const parser::Name *> variables;
  std::string indices;
  for (const parser::Name *variable : lastprivateVariables(construct, {}, outline, edits))
    if (llvm::any_of(nest, [&](const Loop *loop) {
          return indexOf(*loop->node) == textOf(variable->source);
        }))
      indices += " lastprivate(" + variable->ToString() + ")";
    else
      variables.push_back(variable);
  std::optional<CharBlock> body = bodyOf(*nest[nest.size() - 2]->node);
  if (!body || !canCopy(variables, construct))
    return false;
  Copies copies = makeCopies(variables, construct, nest, outline, edits);
  copies.clauses += indices;
  edits.insert(body->end(), ifNoneFollows(nest, copies.stores, edits));
  copies.declare(construct, edits);
  return true;
}

void storeLastValues(const Outline &outline, semantics::SemanticsContext &, Edits &edits) {
  // The edits of nested constructs could overlap, so an inner one waits for the next round.
  CharBlock done;
  for (const Construct &construct : outline.constructs)
    if ((allDistributeSet.test(construct.id()) || allLoopSet.test(construct.id())) &&
        !done.Contains(construct.begin->source) && rewrite(construct, outline, edits))
      done = extentOf(construct, edits);
  edits.needsAnotherRound = true;
}

} // namespace ompjit::fortran
