#include "lowering/fortran/rewrites/concurrent/Accesses.h"

#include "flang/Parser/tools.h"
#include "flang/Semantics/tools.h"

using Fortran::common::Intent;
using Fortran::semantics::Symbol;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

using Flag = Symbol::Flag;

const Symbol *variableOf(const Symbol *symbol) {
  const auto *copy = symbol->detailsIf<semantics::HostAssocDetails>();
  if (symbol->test(Flag::LocalityLocal) || symbol->test(Flag::LocalityLocalInit))
    return symbol;
  return copy ? variableOf(&copy->symbol()) : &symbol->GetUltimate();
}

/// Whether the name is a keyword, or the index of an implied loop, as in `f(x, n = 3)`.
bool isKeyword(const parser::Name &name, const Line &line) {
  StringRef before = textOf({line.source.begin(), name.source.begin()}).rtrim();
  StringRef after = textOf({name.source.end(), line.source.end()}).ltrim();
  return before.count('(') > before.count(')') && after.starts_with("=") &&
         !after.starts_with("==");
}

/// Reads the designator that starts with the first of `names`.
Access readDesignator(llvm::ArrayRef<const parser::Name *> names, const Line &line) {
  Access access{.line = &line};
  StringRef rest = textOf({names.front()->source.begin(), line.source.end()});
  for (const parser::Name *name : names) {
    if (name->source.begin() != rest.begin() || !name->symbol)
      continue;
    Access::Part &part = access.parts.emplace_back(
        Access::Part{variableOf(name->symbol), name->source, /*subscripts=*/{}});
    rest = rest.drop_front(name->source.size()).ltrim();
    while (rest.consume_front("(")) {
      StringRef inside = takeOutsideBrackets(rest, ")");
      llvm::append_range(part.subscripts, splitOutsideBrackets(inside, ","));
      rest = rest.substr(inside.size() + 1).ltrim();
    }
    if (!rest.consume_front("%"))
      break;
    rest = rest.ltrim();
  }
  access.source = rangeOf(textOf({names.front()->source.begin(), rest.begin()}).rtrim());
  return access;
}

/// What the line's CALL, if it has one, may do to `variable`.
Intent intentOf(const Symbol &variable, const Line &line) {
  const auto *call =
      line.action ? std::get_if<Fortran::common::Indirection<parser::CallStmt>>(&line.action->u)
                  : nullptr;
  Intent intent = Intent::In;
  if (!call || !call->value().typedCall.get())
    return intent;
  for (const auto &argument : call->value().typedCall->arguments()) {
    const semantics::SomeExpr *actual = argument ? argument->UnwrapExpr() : nullptr;
    const Symbol *base = actual ? Fortran::evaluate::GetFirstSymbol(*actual) : nullptr;
    if (!base || variableOf(base) != &variable || argument->dummyIntent() == Intent::In)
      continue;
    // A pure procedure's argument without an intent is a value or a pointer.
    if (argument->dummyIntent() != Intent::Default || Fortran::evaluate::IsObjectPointer(*actual))
      intent = argument->dummyIntent() == Intent::Out && intent != Intent::InOut ? Intent::Out
                                                                                 : Intent::InOut;
  }
  return intent;
}

const auto &startOf(const Loop &loop) {
  return std::get<parser::Statement<parser::NonLabelDoStmt>>(loop.node->t);
}

bool isAssigned(const parser::Name &name, const Line &line, const Outline &outline) {
  if (line.assignment)
    return &parser::GetFirstName(std::get<parser::Variable>(line.assignment->t)) == &name;
  return !line.action && llvm::any_of(outline.loops, [&](const Loop &loop) {
    return loop.node->IsDoNormal() &&
           &std::get<parser::LoopControl::Bounds>(loop.node->GetLoopControl()->u).name.thing ==
               &name;
  });
}

/// Whether only the statements of `unit` can reach the variable.
bool isPlainLocal(const Symbol &variable, const semantics::Scope &unit) {
  return unit.Contains(variable.owner()) && !semantics::IsDummy(variable) &&
         !semantics::IsFunctionResult(variable) && !semantics::FindEquivalenceSet(variable) &&
         !semantics::FindCommonBlockContaining(variable) && !variable.test(Flag::InNamelist) &&
         variable.has<semantics::ObjectEntityDetails>() &&
         !variable.attrs().HasAny({semantics::Attr::TARGET, semantics::Attr::POINTER,
                                   semantics::Attr::VOLATILE, semantics::Attr::ASYNCHRONOUS}) &&
         (!semantics::IsSaved(variable) || unit.kind() == semantics::Scope::Kind::MainProgram) &&
         llvm::none_of(unit, [](auto &entry) { return entry.second->test(Flag::StmtFunction); });
}

bool isInClause(const Symbol &variable, CharBlock range, const Outline &outline) {
  for (const Construct &construct : outline.constructs)
    if (range.Contains(construct.begin->source))
      for (const parser::OmpClause &clause : construct.clauses())
        if (!llvm::is_contained({llvm::omp::OMPC_map, llvm::omp::OMPC_private}, clause.Id()) &&
            llvm::is_contained(identifiersIn(clause.source), variable.name()))
          return true;
  return false;
}

} // namespace

bool Access::definesAll() const {
  bool isCounter = !line->assignment && !line->action;
  bool isPlainAssignment =
      line->action &&
      std::holds_alternative<Fortran::common::Indirection<parser::AssignmentStmt>>(line->action->u);
  return kind == Define && parts.size() == 1 && !line->isConditional &&
         (isCounter || isPlainAssignment) &&
         llvm::all_of(parts[0].subscripts, [](StringRef text) { return text.trim() == ":"; });
}

bool Access::overlaps(const Access &other) const {
  return llvm::all_of(llvm::zip(parts, other.parts), [](auto pair) {
    return std::get<0>(pair).symbol == std::get<1>(pair).symbol;
  });
}

llvm::ArrayRef<const parser::Name *> namesIn(CharBlock range, const Outline &outline) {
  auto from = [&](const char *place) {
    return llvm::partition_point(
               outline.names,
               [&](const parser::Name *name) { return name->source.begin() < place; }) -
           outline.names.begin();
  };
  return llvm::ArrayRef(outline.names)
      .take_front(from(range.end()))
      .drop_front(from(range.begin()));
}

llvm::iterator_range<std::deque<Line>::const_iterator> linesIn(CharBlock range,
                                                               const Outline &outline) {
  auto from = [&](const char *place) {
    return llvm::partition_point(outline.lines,
                                 [&](const Line &line) { return line.source.begin() < place; });
  };
  return {from(range.begin()), from(range.end())};
}

std::vector<Access> accessesIn(CharBlock range, const Outline &outline) {
  std::vector<Access> accesses;
  for (auto names = namesIn(range, outline); !names.empty(); names = names.drop_front()) {
    const parser::Name &name = *names.front();
    if (!name.symbol || name.symbol->owner().IsDerivedType() ||
        !semantics::IsVariableName(*name.symbol))
      continue;
    const Line &line = *std::prev(linesIn({range.begin(), name.source.end()}, outline).end());
    if (!line.source.Contains(name.source) ||
        (isKeyword(name, line) && !isAssigned(name, line, outline)))
      continue;
    Access access =
        readDesignator(namesIn({name.source.begin(), line.source.end()}, outline), line);
    Intent intent = intentOf(access.variable(), line);
    if (intent == Intent::InOut)
      accesses.push_back(access);
    if (intent != Intent::In || isAssigned(name, line, outline))
      access.kind = Access::Define;
    if (access.kind == Access::Read && line.assignment)
      for (auto earlier = accesses.rbegin(); earlier != accesses.rend() && earlier->line == &line;
           ++earlier)
        if (earlier->kind == Access::Define &&
            withoutBlanks(earlier->source) == withoutBlanks(access.source))
          earlier->kind = Access::Update;
    accesses.push_back(std::move(access));
  }
  return accesses;
}

CharBlock extentOf(const Loop &loop, const Outline &outline) {
  CharBlock start = startOf(loop).source;
  CharBlock end = std::get<parser::Statement<parser::EndDoStmt>>(loop.node->t).source;
  if (end.empty()) // A label ends the loop.
    return {start.begin(), std::max(start.end(), linesIn(start, outline).end()->blockEnd)};
  return {start.begin(), end.end()};
}

bool isReadAfter(const Loop &loop, const Symbol &variable, const Outline &outline) {
  const auto &header = std::get<parser::ConcurrentHeader>(
      std::get<parser::LoopControl::Concurrent>(loop.node->GetLoopControl()->u).t);
  const semantics::Scope &unit = semantics::GetProgramUnitContaining(
      *std::get<parser::Name>(std::get<1>(header.t).front().t).symbol);
  CharBlock all = unit.sourceRange(), own = extentOf(loop, outline);
  if (!isPlainLocal(variable, unit) || isInClause(variable, all, outline) ||
      llvm::any_of(linesIn(all, outline), [](const Line &line) {
        return line.hasLabel && !textOf(line.source).ltrim("0123456789 ").starts_with("format");
      }))
    return true;

  // From where, after `place`, control can come by way of the loop.
  auto reentryAfter = [&](const char *place) {
    for (const Loop &outer : outline.loops)
      if (CharBlock extent = extentOf(outer, outline);
          extent.begin() >= place && extent.Contains(own))
        return extent.begin();
    return all.end();
  };
  // Up to here, the variable holds no value from the loop.
  std::vector<Access> accesses = accessesIn(all, outline);
  const char *safeEnd = reentryAfter(all.begin());
  const Line *definition = nullptr;
  for (const Access &access : accesses) {
    if (&access.variable().GetUltimate() != &variable ||
        access.variable().test(Flag::LocalityLocal))
      continue;
    if (access.line->associates)
      return true;
    if (own.Contains(access.source))
      continue;
    // An assignment counts from the end of its statement, as the right side comes first.
    if (definition && definition != access.line) {
      safeEnd =
          std::max(safeEnd, std::min(definition->blockEnd, reentryAfter(definition->source.end())));
      definition = nullptr;
    }
    if (access.definesAll())
      definition = access.line;
    else if (access.kind != Access::Define && access.source.begin() >= safeEnd)
      return true;
  }
  return false;
}

} // namespace ompjit::fortran
