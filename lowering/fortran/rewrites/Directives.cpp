#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Semantics/openmp-directive-sets.h"

using namespace llvm::omp;

namespace ompjit::fortran {

bool sharesLastStatement(const Construct &construct) {
  using Specification = parser::OmpDirectiveSpecification;
  return std::get<Specification::Flags>(construct.begin->t)
      .test(Specification::Flag::CrossesLabelDo);
}

llvm::SmallVector<StringRef> splitOutsideBrackets(StringRef text, char separator) {
  llvm::SmallVector<StringRef> parts;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char letter = text[at];
    if (letter == '"' || letter == '\'')
      at = std::min(text.find(letter, at + 1), text.size());
    depth += StringRef("([{").contains(letter) - StringRef(")]}").contains(letter);
    if (letter == separator && depth == 0)
      parts.push_back(text.slice(std::exchange(start, at + 1), at).trim());
  }
  parts.push_back(text.substr(start).trim());
  return parts;
}

StringRef argumentsOf(StringRef text) {
  return text.contains('(') ? text.slice(text.find('(') + 1, text.rfind(')')).trim() : "";
}

llvm::SmallVector<StringRef> listOf(const parser::OmpClause &clause) {
  return splitOutsideBrackets(splitOutsideBrackets(argumentsOf(textOf(clause.source)), ':').back(),
                              ',');
}

const parser::OmpClause *findClause(const Construct &construct, Clause kind) {
  for (const parser::OmpClause &clause : construct.clauses())
    if (clause.Id() == kind)
      return &clause;
  return nullptr;
}

bool lists(const Construct &construct, llvm::ArrayRef<Clause> kinds, StringRef name) {
  return llvm::any_of(construct.clauses(), [&](const parser::OmpClause &clause) {
    return llvm::is_contained(kinds, clause.Id()) && llvm::is_contained(listOf(clause), name);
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

} // namespace ompjit::fortran
