// Reduction clauses whose items or identifiers Flang confuses.

#include "lowering/fortran/rewrites/Text.h"

#include "flang/Parser/openmp-utils.h"
#include "flang/Parser/tools.h"
#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm::omp;
using Fortran::semantics::DeclTypeSpec;
using Fortran::semantics::Scope;
using Fortran::semantics::Symbol;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

StringRef identifierOf(const parser::OmpClause &clause) {
  StringRef modifiers = modifiersOf(clause);
  return modifiers.substr(modifiers.rfind(',') + 1).trim();
}

/// A name with the subscripts that follow it.
CharBlock withSubscripts(CharBlock name, const Edits &edits) {
  StringRef rest = textOf({name.end(), edits.lineOf(name.begin()).end()}).ltrim();
  if (!rest.consume_front("("))
    return name;
  return {name.begin(), takeOutsideBrackets(rest, ")").end() + 1};
}

/// Only these have an identity, which leaves the rest of an array as it is.
bool isIntrinsic(StringRef identifier, const parser::Designator &item) {
  constexpr llvm::StringLiteral operators[] = {"+",   "*",   ".and.", ".or.", ".eqv.", ".neqv.",
                                               "max", "min", "iand",  "ior",  "ieor"};
  const DeclTypeSpec *type = parser::GetFirstName(item).symbol->GetType();
  return type && !type->AsDerived() && llvm::is_contained(operators, identifier);
}

/// The items of an array that one directive reduces with different operators, or with a declared
/// one.
std::vector<const parser::Designator *> mixedItems(const Construct &construct) {
  std::map<CharBlock, std::set<StringRef>> operators;
  std::set<CharBlock> declared;
  std::vector<const parser::Designator *> items;
  for (const parser::OmpClause &clause : construct.clauses())
    if (clause.Id() == OMPC_reduction)
      for (const parser::Designator *item : itemsOf(clause))
        if (parser::Unwrap<parser::ArrayElement>(*item) && parser::GetFirstName(*item).symbol) {
          operators[parser::GetFirstName(*item).source].insert(identifierOf(clause));
          items.push_back(item);
          if (!isIntrinsic(identifierOf(clause), *item))
            declared.insert(parser::GetFirstName(*item).source);
        }
  llvm::erase_if(items, [&](const parser::Designator *item) {
    CharBlock array = parser::GetFirstName(*item).source;
    return operators[array].size() == 1 && !declared.count(array);
  });
  return items;
}

bool nameElements(const Construct &construct, const Outline &outline, Edits &edits) {
  std::vector<const parser::Designator *> items = mixedItems(construct);
  if (items.empty())
    return false;
  // No statement may stand between `target` and `teams`.
  bool isInTarget =
      topTeamsSet.test(construct.id()) && construct.parent && construct.parent->id() == OMPD_target;
  const Construct &outer = isInTarget ? *construct.parent : construct;
  CharBlock extent = extentOf(construct, edits);

  std::map<std::string, std::string> names;
  std::set<const Symbol *> arrays;
  std::vector<std::string> associations;
  for (const parser::Designator *item : items) {
    std::string element = withoutBlanks(item->source);
    std::string name = names[element] = edits.freshName("element");
    associations.push_back(name + "=>" + element);
    arrays.insert(&parser::GetFirstName(*item).symbol->GetUltimate());
    if (isInTarget)
      edits.insert(outer.begin->source.end(), " map(tofrom:" + name + ")");
  }
  auto redirect = [&](CharBlock use) {
    auto found = names.find(withoutBlanks(use));
    if (found != names.end())
      edits.replace(use, found->second);
    return found != names.end();
  };
  for (const Construct &inner : outline.constructs)
    if (extent.Contains(inner.begin->source))
      for (const parser::OmpClause &clause : inner.clauses())
        if (clause.Id() == OMPC_reduction)
          for (const parser::Designator *item : itemsOf(clause))
            redirect(rangeOf(textOf(item->source).trim()));
  for (const Symbol *array : arrays)
    for (CharBlock use : usesOf(*array, extent, outline))
      if (!redirect(withSubscripts(use, edits)))
        edits.refuse(use, "parts of '" + use.ToString() +
                              "' are reduced apart, so each use must be "
                              "written as it is in its clause");
  extent = extentOf(outer, edits);
  edits.insert(extent.begin(), "associate(" + llvm::join(associations, ",") + ")\n");
  edits.insert(extent.end(), "\nend associate");
  return true;
}

/// One `declare reduction` directive.
struct Declaration {
  const Symbol *symbol = nullptr;
  const parser::OmpDirectiveSpecification *directive = nullptr;
  const parser::OmpTypeName *type = nullptr;
};

const parser::OmpReductionSpecifier &specifierOf(const parser::OmpDirectiveSpecification &line) {
  return *parser::omp::GetFirstArgument<parser::OmpReductionSpecifier>(line);
}

const std::list<parser::OmpTypeName> &typesOf(const parser::OmpDirectiveSpecification &line) {
  return std::get<parser::OmpTypeNameList>(specifierOf(line).t).v;
}

bool isSameType(const DeclTypeSpec &left, const DeclTypeSpec &right) {
  if (left.AsDerived() && right.AsDerived())
    return &left.AsDerived()->typeSymbol() == &right.AsDerived()->typeSymbol();
  return left == right;
}

/// Searches `scope` and those around it.
Declaration findDeclaration(const Scope &scope, StringRef identifier, const DeclTypeSpec &type) {
  for (const auto &[name, entry] : scope) {
    const auto *details = entry->GetUltimate().detailsIf<semantics::UserReductionDetails>();
    if (!details)
      continue;
    for (const parser::OpenMPDeclarativeConstruct *node : details->GetDeclList()) {
      const auto &line = std::get<parser::OpenMPDeclareReductionConstruct>(node->u).v;
      // Flang has names of its own for operators. Other names may be renamed by USE.
      StringRef declared = textOf(line.source).split('(').second.split(':').first.trim();
      if (identifier == (textOf(name).contains('.') ? declared : textOf(name)))
        for (const parser::OmpTypeName &candidate : typesOf(line))
          if (candidate.declTypeSpec && isSameType(*candidate.declTypeSpec, type))
            return {&entry->GetUltimate(), &line, &candidate};
    }
  }
  return scope.IsTopLevel() ? Declaration() : findDeclaration(scope.parent(), identifier, type);
}

/// The two statements of a declaration. Either may be empty.
struct Statements {
  explicit Statements(const parser::OmpDirectiveSpecification &line) {
    auto take = [](StringRef &text, const parser::OmpStylizedExpression *statement) {
      if (statement)
        text = textOf(statement->source).trim();
    };
    take(combiner, parser::omp::GetCombinerExpr(specifierOf(line)));
    for (const parser::OmpClause &clause : line.Clauses().v) {
      take(combiner, parser::omp::GetCombinerExpr(clause));
      take(initialiser, parser::omp::GetInitializerExpr(clause));
    }
  }
  StringRef combiner, initialiser;
};

/// The `n` of `omp_out%n = ...`, if the statement has that form.
StringRef assignedComponent(StringRef statement) {
  StringRef component = statement.split('=').first.split('%').second.trim();
  return component.find_first_of("(%,)") == StringRef::npos ? component : "";
}

/// Flang finds no reduction in a module, and knows the others only by their names, whatever the
/// type. It lowers none for an operator, with no initialiser, or that assigns to a component.
bool needsCopy(const Symbol &reduction) {
  const auto &details = reduction.get<semantics::UserReductionDetails>();
  if (reduction.owner().IsModule() || textOf(reduction.name()).contains('.') ||
      details.GetTypeList().size() != 1)
    return true;
  Statements statements(
      std::get<parser::OpenMPDeclareReductionConstruct>(details.GetDeclList().front()->u).v);
  return statements.initialiser.empty() || !assignedComponent(statements.initialiser).empty() ||
         !assignedComponent(statements.combiner).empty();
}

/// The combiner or initialiser as an assignment to all of `omp_out` or `omp_priv`.
std::string assignWhole(StringRef statement, bool isCombiner, const DeclTypeSpec &type) {
  StringRef assigned = assignedComponent(statement);
  const semantics::DerivedTypeSpec *record = type.AsDerived();
  if (!statement.empty() && (assigned.empty() || !record))
    return statement.str();
  if (!record)
    return type.category() == DeclTypeSpec::Logical ? "omp_priv=.false." : "omp_priv=0";
  const Symbol &definition = record->typeSymbol();
  std::vector<std::string> values;
  for (CharBlock name : definition.get<semantics::DerivedTypeDetails>().componentNames()) {
    std::string component = name.ToString();
    if (component == assigned)
      continue;
    // What has no default value starts undefined, so any value will do.
    if (isCombiner || !semantics::IsInitialized(*definition.scope()->FindComponent(name)))
      values.push_back(component + (isCombiner ? "=omp_out%" : "=omp_orig%") + component);
  }
  if (!assigned.empty())
    values.push_back(assigned.str() + "=" + statement.split('=').second.str());
  return (isCombiner ? "omp_out=" : "omp_priv=") + definition.name().ToString() + "(" +
         llvm::join(values, ",") + ")";
}

/// Lines that declare the same reduction, for one type and under a new name, within `scope`.
std::string copyDeclaration(const Declaration &declaration, const std::string &name,
                            const Scope &scope, Edits &edits) {
  Statements statements(*declaration.directive);
  const DeclTypeSpec &type = *declaration.type->declTypeSpec;
  std::string original = declaration.type->source.ToString() + ":" +
                         assignWhole(statements.combiner, true, type) + ") initializer(" +
                         assignWhole(statements.initialiser, false, type) + ")";
  const Scope &home = declaration.symbol->owner();
  std::string uses, copy;
  const char *next = original.data();
  for (CharBlock word : identifiersIn(rangeOf(original))) {
    const Symbol *there = home.FindSymbol(word), *here = scope.FindSymbol(word);
    if (!home.IsModule() || !there || textOf(word).starts_with("omp_") ||
        there->attrs().test(semantics::Attr::INTRINSIC) ||
        (here && &here->GetUltimate() == &there->GetUltimate()))
      continue;
    std::string alias = edits.freshName("imported");
    uses += "use " + home.GetName().value_or(CharBlock()).ToString() + ",only:" + alias + "=>" +
            word.ToString() + "\n";
    copy += std::string(next, word.begin()) + alias;
    next = word.end();
  }
  return uses + "!$omp declare reduction(" + name + ":" + copy + next + "\n";
}

void copyDeclarations(const Construct &construct, const parser::OmpClause &clause,
                      const Scope &scope, Edits &edits) {
  StringRef identifier = identifierOf(clause);
  std::string start(clause.source.begin(), identifier.begin()), clauses;
  bool isChanged = false;
  for (const parser::Designator *item : itemsOf(clause)) {
    const Symbol *variable = parser::GetLastName(*item).symbol;
    const DeclTypeSpec *type = variable ? variable->GetType() : nullptr;
    Declaration found = type ? findDeclaration(scope, identifier, *type) : Declaration();
    // `use m, only: t, operator(+)` leaves the reduction behind in Flang.
    if (!found.symbol && type && type->AsDerived())
      found = findDeclaration(type->AsDerived()->typeSymbol().owner(), identifier, *type);
    std::string name = identifier.str();
    if (found.symbol && needsCopy(*found.symbol)) {
      name = edits.freshName("reduction");
      declareAround(construct, copyDeclaration(found, name, scope, edits), edits);
      isChanged = true;
    }
    clauses += start + name + ":" + item->source.ToString() + ") ";
  }
  if (isChanged)
    edits.replace(clause.source, clauses);
}

void dropDeclarations(const Scope &scope) {
  for (const auto &[name, symbol] : scope)
    if (const auto *details = symbol->detailsIf<semantics::UserReductionDetails>();
        details && needsCopy(*symbol))
      for (const parser::OpenMPDeclarativeConstruct *declaration : details->GetDeclList()) {
        auto &node = const_cast<parser::OpenMPDeclarativeConstruct *>(declaration)->u;
        // Lowering passes over a `requires` directive.
        if (auto *reduction = std::get_if<parser::OpenMPDeclareReductionConstruct>(&node))
          node = parser::OpenMPRequiresConstruct(std::move(reduction->v));
      }
  for (const Scope &child : scope.children())
    dropDeclarations(child);
}

} // namespace

//   reduction(+: h(1)) reduction(max: h(3))    =>    associate(a => h(1), b => h(3))
//                                                    reduction(+: a) reduction(max: b)
//
// Flang reduces the whole array for an element, and so can apply only one operator to it.
void nameReducedElements(const Outline &outline, semantics::SemanticsContext &, Edits &edits) {
  // An inner construct waits for the next round.
  CharBlock done;
  for (const Construct &construct : outline.constructs)
    if (!done.Contains(construct.begin->source) && nameElements(construct, outline, edits))
      done = extentOf(construct, edits);
  edits.needsAnotherRound = true;
}

//                            block
//   reduction(+: k)    =>    !$omp declare reduction(reduction_1: tally: ...)
//                            reduction(reduction_1: k)
void copyUserReductions(const Outline &outline, semantics::SemanticsContext &context,
                        Edits &edits) {
  for (const Construct &construct : outline.constructs)
    for (const parser::OmpClause &clause : construct.clauses())
      if (llvm::is_contained({OMPC_reduction, OMPC_in_reduction, OMPC_task_reduction},
                             clause.Id()) &&
          !identifierOf(clause).empty())
        copyDeclarations(construct, clause, context.FindScope(construct.begin->source), edits);
}

// Each use has its copy by now, and the module files are written.
void dropCopiedReductions(const Outline &, semantics::SemanticsContext &context) {
  dropDeclarations(context.globalScope());
}

} // namespace ompjit::fortran
