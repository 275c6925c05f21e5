#include "lowering/fortran/rewrites/Directives.h"

#include "lowering/fortran/rewrites/Sharing.h"

#include "flang/Parser/tools.h"
#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"

using namespace llvm::omp;

namespace ompjit::fortran {

bool sharesLastStatement(const Construct &construct) {
  using Specification = parser::OmpDirectiveSpecification;
  return std::get<Specification::Flags>(construct.begin->t)
      .test(Specification::Flag::CrossesLabelDo);
}

const parser::OmpClause *findClause(const Construct &construct, Clause kind) {
  for (const parser::OmpClause &clause : construct.clauses())
    if (clause.Id() == kind)
      return &clause;
  return nullptr;
}

size_t collapseDepth(const Construct &construct) {
  const parser::OmpClause *clause = findClause(construct, OMPC_collapse);
  if (!clause)
    return 1;
  return semantics::GetIntValue(std::get<parser::OmpClause::Collapse>(clause->u).v).value_or(1);
}

bool lists(const Construct &construct, llvm::ArrayRef<Clause> kinds, StringRef name) {
  return llvm::any_of(construct.clauses(), [&](const parser::OmpClause &clause) {
    return llvm::is_contained(kinds, clause.Id()) &&
           llvm::any_of(itemsOf(clause), [&](const parser::Designator *item) {
             return textOf(parser::GetFirstName(*item).source) == name;
           });
  });
}

std::string clausesWhere(const Construct &construct, llvm::function_ref<bool(Clause)> isWanted) {
  std::string text;
  for (const parser::OmpClause &clause : construct.clauses())
    if (isWanted(clause.Id()))
      text += " " + clause.source.ToString();
  return text;
}

CharBlock lineOf(const parser::OmpDirectiveSpecification &directive, const Edits &edits) {
  return rangeOf(textOf(edits.lineOf(directive.DirName().source.begin())).rtrim('\n'));
}

const parser::Block *blockOf(const Construct &construct) {
  if (!construct.node)
    return nullptr;
  return std::visit(
      [](const auto &node) -> const parser::Block * {
        using Node = std::decay_t<decltype(node)>;
        if constexpr (std::is_base_of_v<parser::OmpBlockConstruct, Node> ||
                      std::is_same_v<parser::OpenMPLoopConstruct, Node>)
          return &std::get<parser::Block>(node.t);
        return nullptr;
      },
      construct.node->u);
}

void enclose(const Construct &construct, const std::string &name, const std::string &clauses,
             const std::string &directive, Edits &edits) {
  if (sharesLastStatement(construct))
    return edits.refuse(construct.begin->source,
                        "the loop of this directive needs a last statement of its own");
  edits.replace(lineOf(*construct.begin, edits),
                "!$omp " + name + clauses + "\n!$omp " + directive);
  if (construct.end && loopConstructSet.test(construct.id()))
    edits.replace(lineOf(*construct.end, edits), "!$omp end " + name);
  else
    edits.insert(extentOf(construct, edits).end(), "\n!$omp end " + name);
}

StringRef indexOf(const parser::DoConstruct &loop) {
  if (!loop.IsDoNormal())
    return "";
  return textOf(std::get<parser::LoopControl::Bounds>(loop.GetLoopControl()->u).name.thing.source);
}

bool isInTarget(const Construct &construct) {
  return allTargetSet.test(construct.id()) || (construct.parent && isInTarget(*construct.parent));
}

bool copiesScalar(const Construct &construct, const parser::Name &scalar) {
  const semantics::Symbol &variable = scalar.symbol->GetUltimate();
  auto mapsIt = [&](const parser::OmpClause &clause) {
    auto words = splitOutsideBrackets(argumentsOf(textOf(clause.source)), ":");
    if (clause.Id() == OMPC_defaultmap)
      return !llvm::is_contained({"firstprivate", "none", "default"}, words.front()) &&
             (words.size() == 1 || words.back() == "scalar" || words.back() == "all");
    return clause.Id() == OMPC_map && listsCommonBlockOf(clause, variable);
  };
  return allTargetSet.test(construct.id()) && !isDeclareTarget(variable) &&
         !lists(construct, {OMPC_map}, textOf(scalar.source)) &&
         llvm::none_of(construct.clauses(), mapsIt);
}

} // namespace ompjit::fortran
