#include "lowering/fortran/rewrites/concurrent/Plan.h"

#include "flang/Parser/tools.h"
#include "flang/Semantics/tools.h"
#include "llvm/ADT/StringExtras.h"

using Fortran::common::Indirection;
using Fortran::parser::LocalitySpec;
using Fortran::semantics::Attr;
using Fortran::semantics::Symbol;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

/// A thread's stack is smaller than the program's.
constexpr size_t largestPrivateBytes = 1 << 18;

const parser::LoopControl::Concurrent &controlOf(const Loop &loop) {
  return std::get<parser::LoopControl::Concurrent>(loop.node->GetLoopControl()->u);
}

std::string quoted(const Access &access) { return "'" + access.parts[0].name.ToString() + "'"; }

template <typename... Statements>
bool isOneOf(const parser::ActionStmt &action) {
  return (std::holds_alternative<Indirection<Statements>>(action.u) || ...);
}

bool isRecord(const Symbol &symbol) { return symbol.GetType() && symbol.GetType()->AsDerived(); }

/// Whether a copy needs no more than room on the stack or the heap.
bool isPlain(const Symbol &symbol) {
  const Symbol &variable = symbol.GetUltimate();
  const semantics::DeclTypeSpec *type = variable.GetType();
  return type && type->AsIntrinsic() && !semantics::IsAllocatableOrPointer(variable) &&
         !semantics::IsOptional(variable) && !semantics::IsAssumedSizeArray(variable) &&
         variable.has<semantics::ObjectEntityDetails>() &&
         (type->category() != semantics::DeclTypeSpec::Character ||
          (type->characterTypeSpec().length().isExplicit() && !semantics::IsAutomatic(variable)));
}

bool mayHaveAliases(const Access &access) {
  return semantics::FindEquivalenceSet(access.variable()) ||
         llvm::any_of(access.parts, [](const Access::Part &part) {
           return part.symbol->attrs().HasAny({Attr::POINTER, Attr::TARGET}) ||
                  part.symbol->test(Symbol::Flag::CrayPointee);
         });
}

/// Whether an associate name from outside the loop may be one for the other variable.
bool isAssociated(const Symbol &name, const Symbol &other) {
  const auto *details = name.detailsIf<semantics::AssocEntityDetails>();
  const Symbol *base =
      details && details->expr() ? Fortran::evaluate::GetFirstSymbol(*details->expr()) : nullptr;
  return base && (&base->GetUltimate() == &other || isAssociated(base->GetUltimate(), other));
}

bool mayAlias(const Access &one, const Access &other) {
  return !one.overlaps(other) && ((mayHaveAliases(one) && mayHaveAliases(other)) ||
                                  isAssociated(one.variable(), other.variable()) ||
                                  isAssociated(other.variable(), one.variable()));
}

/// The loop that is all of this one's body, if the two can be taken as one.
const Loop *soleInnerLoop(const Loop &loop, const Outline &outline) {
  const auto &[header, localities] = controlOf(loop).t;
  const auto &block = std::get<parser::Block>(loop.node->t);
  const auto *inner =
      block.size() == 1 ? parser::Unwrap<parser::DoConstruct>(block.front()) : nullptr;
  if (!inner || !inner->IsDoConcurrent() || std::get<2>(header.t) ||
      llvm::any_of(localities, [](const LocalitySpec &locality) {
        return !std::holds_alternative<LocalitySpec::Reduce>(locality.u);
      }))
    return nullptr;
  return &*llvm::find_if(outline.loops, [&](const Loop &other) { return other.node == inner; });
}

bool hasThreadprivates(const semantics::Scope &scope) {
  return llvm::any_of(scope.children(), hasThreadprivates) || llvm::any_of(scope, [](auto &entry) {
           return entry.second->test(Symbol::Flag::OmpThreadprivate);
         });
}

} // namespace

Plan::Plan(const Loop &outermost, unsigned depth, const Outline &outline,
           semantics::SemanticsContext &context)
    : outline(outline), outermost(outermost) {
  for (unsigned level = 0; level < depth; ++level)
    addLoop(level ? *soleInnerLoop(*innermost, outline) : outermost);
  CharBlock start = std::get<0>(innermost->node->t).source;
  std::optional<CharBlock> inside = bodyOf(*innermost->node);
  body = inside.value_or(CharBlock(start.end(), extentOf(*innermost, outline).end()));
  accesses = accessesIn(mask, outline);
  llvm::append_range(accesses, accessesIn(body, outline));
  checkStatements();
  checkProcedures(context);

  for (const Access &access : accesses) {
    const Symbol &variable = access.variable();
    if (variable.test(Symbol::Flag::OmpThreadprivate))
      staysAsItIs = quoted(access) + " is threadprivate";
    if (isOwn(variable) && variable.attrs().test(Attr::SAVE))
      staysAsItIs = quoted(access) + " is saved";
    if (isOwn(variable) && variable.GetUltimate().size() > largestPrivateBytes)
      suitsHostThreads = false;
    if (access.kind == Access::Read)
      continue;
    if (isOwn(variable)) {
      if (mayHaveAliases(access) || variable.has<semantics::AssocEntityDetails>())
        staysSerial = "it writes through " + quoted(access);
      continue;
    }
    if (variable.Rank() == 0 && !isRecord(variable))
      writtenScalars.insert(access.parts[0].name.ToString());
    if (!declared.count(&variable) && !canBeShared(access))
      privatise(access);
    else if (!declared.count(&variable) && access.kind == Access::Update)
      keepInOrder(access);
  }
}

void Plan::addLoop(const Loop &loop) {
  innermost = &loop;
  const auto &[header, localities] = controlOf(loop).t;
  for (const parser::ConcurrentControl &control : std::get<1>(header.t))
    controls.push_back(&control);
  scope = &std::get<parser::Name>(controls.front()->t).symbol->owner();
  if (const auto &condition = std::get<2>(header.t))
    mask = condition->thing.thing.value().source;

  auto checkCopy = [&](const parser::Name &name) {
    if (!isPlain(*name.symbol))
      staysAsItIs = "'" + name.ToString() + "' is local, and no plain variable of intrinsic type";
  };
  for (const LocalitySpec &locality : localities)
    if (const auto *local = std::get_if<LocalitySpec::Local>(&locality.u)) {
      for (const parser::Name &name : local->v) {
        checkCopy(name);
        locals.insert(name.ToString());
        privates.insert(name.ToString());
      }
    } else if (const auto *copied = std::get_if<LocalitySpec::LocalInit>(&locality.u)) {
      for (const parser::Name &name : copied->v) {
        checkCopy(name);
        initialised.push_back(&name);
      }
    } else if (const auto *shared = std::get_if<LocalitySpec::Shared>(&locality.u)) {
      for (const parser::Name &name : shared->v)
        declared.insert(&name.symbol->GetUltimate());
    } else if (const auto *reduce = std::get_if<LocalitySpec::Reduce>(&locality.u)) {
      static const char *const spellings[] = {"+",    "*",     "max",  "min",   "iand",  "ior",
                                              "ieor", ".and.", ".or.", ".eqv.", ".neqv."};
      for (const parser::Name &name : std::get<1>(reduce->t)) {
        declared.insert(&name.symbol->GetUltimate());
        reductions[name.ToString()] = spellings[int(std::get<0>(reduce->t).v)];
        suitsHostThreads &= name.symbol->GetUltimate().size() <= largestPrivateBytes;
      }
    }
}

void Plan::checkStatements() {
  using namespace parser;
  CharBlock extent = extentOf(outermost, outline);
  if (!bodyOf(*outermost.node) || !bodyOf(*innermost->node))
    staysAsItIs = "a label ends it";
  for (const Line &line : llvm::drop_begin(linesIn(extent, outline)))
    if (line.hasLabel)
      staysAsItIs = "it has a label";
    else if (line.action && !std::holds_alternative<ContinueStmt>(line.action->u) &&
             !isOneOf<AssignmentStmt, CallStmt, CycleStmt, ExitStmt, IfStmt, WhereStmt, ForallStmt,
                      StopStmt>(*line.action))
      staysAsItIs = "it has the statement '" + line.source.ToString() + "'";
  if (llvm::any_of(outline.constructs,
                   [&](const Construct &inner) { return extent.Contains(inner.begin->source); }))
    staysAsItIs = "it holds an OpenMP directive";
}

void Plan::checkProcedures(semantics::SemanticsContext &context) {
  for (CharBlock range : {mask, body})
    for (const parser::Name *name : namesIn(range, outline)) {
      const Symbol *procedure = name->symbol ? &name->symbol->GetUltimate() : nullptr;
      if (!procedure || !semantics::IsProcedure(*procedure) ||
          procedure->attrs().test(Attr::INTRINSIC))
        continue;
      calls = true;
      callsInternal |= !procedure->owner().IsModule() && !procedure->owner().IsDerivedType();
      // What an unknown procedure reads may be threadprivate.
      suitsHostThreads &= !semantics::IsExternal(*procedure) && !semantics::IsDummy(*procedure);
    }
  // An operator or an assignment may be a procedure.
  calls |= llvm::any_of(accesses,
                        [](const Access &access) { return isRecord(*access.parts.back().symbol); });
  if (calls && hasThreadprivates(context.globalScope()))
    suitsHostThreads = false;
  // Each thread has its own floating-point flags.
  for (const auto &[name, module] : context.intrinsicModulesScope())
    suitsHostThreads &=
        name.ToString() != "ieee_exceptions" && name.ToString() != "ieee_arithmetic";
}

bool Plan::varies(CharBlock text) const {
  return llvm::any_of(accessesIn(text, outline), [&](const Access &used) {
    return isOwn(used.variable()) || llvm::any_of(accesses, [&](const Access &access) {
             return access.kind != Access::Read &&
                    (access.overlaps(used) || mayAlias(access, used));
           });
  });
}

bool Plan::isKnownBefore(CharBlock expression) const {
  return !textOf(expression).contains('/') && !varies(expression) &&
         llvm::all_of(namesIn(expression, outline), [&](const parser::Name *name) {
           return name->symbol && name->symbol->Rank() == 0 && isPlain(*name->symbol) &&
                  !isOwn(name->symbol->GetUltimate());
         });
}

/// Whether, for each index, all definitions of the variable have one subscript like `2*i + n`.
bool Plan::separatesIterations(const Access &write) const {
  auto follows = [&](StringRef subscript, const std::string &index) {
    if (splitOutsideBrackets(subscript, ":").size() > 1)
      return false;
    llvm::SmallVector<StringRef> terms = splitOutsideBrackets(subscript, "+-");
    llvm::erase_if(terms, [&](StringRef term) { return !varies(rangeOf(term)); });
    std::string term = terms.size() == 1 ? withoutBlanks(rangeOf(terms[0])) : "";
    auto [factor, rest] = StringRef(term).split('*');
    unsigned multiple = 0;
    return term == index || (rest == index && llvm::to_integer(factor, multiple) && multiple);
  };
  auto isCommon = [&](size_t part, size_t place) {
    return llvm::all_of(accesses, [&](const Access &other) {
      return other.kind != Access::Define || !other.overlaps(write) ||
             (part < other.parts.size() && place < other.parts[part].subscripts.size() &&
              withoutBlanks(rangeOf(other.parts[part].subscripts[place])) ==
                  withoutBlanks(rangeOf(write.parts[part].subscripts[place])));
    });
  };
  return llvm::all_of(controls, [&](const parser::ConcurrentControl *control) {
    for (size_t part = write.parts.size(); part-- > 0;) {
      for (auto [place, subscript] : llvm::enumerate(write.parts[part].subscripts))
        if (follows(subscript, std::get<parser::Name>(control->t).ToString()) &&
            isCommon(part, place))
          return true;
      // The pointers of different elements may have one target.
      if (semantics::IsPointer(*write.parts[part].symbol))
        break;
    }
    return false;
  });
}

bool Plan::mayFollow(const Access &read, const Access &write) const {
  if (read.line != write.line ? read.source.begin() > write.source.begin()
                              : !write.line->assignment)
    return true;
  return llvm::any_of(outline.loops, [&](const Loop &inner) {
    CharBlock extent = extentOf(inner, outline);
    return body.Contains(extent) && extent.Contains(read.source) && extent.Contains(write.source);
  });
}

bool Plan::canBeShared(const Access &write) const {
  const Symbol &variable = write.variable(), &last = *write.parts.back().symbol;
  bool isOnePlace = !varies(rangeOf(textOf(write.source).substr(write.parts[0].name.size())));
  bool mayAllocate =
      isRecord(last) || (semantics::IsAllocatable(last) && write.parts.back().subscripts.empty());
  bool calleesSeeIt = callsInternal || (calls && (variable.owner().IsModule() ||
                                                  semantics::FindCommonBlockContaining(variable) ||
                                                  mayHaveAliases(write)));
  // Programs do sum into one place without `reduce`, although Fortran forbids it.
  if (write.kind == Access::Update && !isOnePlace)
    return true;
  bool isRead = mayAllocate || calleesSeeIt || (!write.line->action && !write.line->assignment);
  bool isReadByAlias = false, isWrittenByAlias = false;
  for (const Access &other : accesses)
    if (other.kind != Access::Read) {
      isWrittenByAlias |= mayAlias(other, write);
    } else if (isOnePlace || mayFollow(other, write)) {
      isRead |= other.overlaps(write);
      isReadByAlias |= mayAlias(other, write);
    }
  return (!isRead && !isReadByAlias) || (!isWrittenByAlias && separatesIterations(write));
}

void Plan::keepInOrder(const Access &update) {
  std::set<CharBlock> missing;
  for (const parser::ConcurrentControl *control : controls)
    missing.insert(std::get<parser::Name>(control->t).source);
  std::set<CharBlock> indices = missing;
  std::vector<Access> inSubscripts =
      accessesIn({update.parts[0].name.end(), update.source.end()}, outline);
  for (const Access &used : inSubscripts)
    if (CharBlock name = used.parts[0].name; indices.count(name))
      missing.erase(name);
    else if (varies(name))
      return; // It may follow from any index.
  orderedIndices.merge(missing);
  if (orderedIndices.size() == controls.size())
    staysSerial = "its iterations update the same elements of " + quoted(update);
}

void Plan::privatise(const Access &write) {
  const Symbol &variable = write.variable();
  std::string name = write.parts[0].name.ToString();
  if (privates.count(name) || firstprivates.count(name))
    return;
  const Access &first = *llvm::find_if(
      accesses, [&](const Access &access) { return &access.variable() == &variable; });
  bool isAlwaysDefined = true;
  CharBlock defined;
  const Line *definition = nullptr;
  bool hasAliases = mayHaveAliases(write);
  for (const Access &access : accesses) {
    hasAliases |= mayAlias(access, write);
    if (&access.variable() != &variable || defined.Contains(access.source))
      continue;
    if (!access.definesAll())
      isAlwaysDefined = false;
    else if (definition = access.line; definition->blockEnd > definition->source.end())
      defined = {definition->source.end(), definition->blockEnd};
  }
  const Line &firstLine = *linesIn(body, outline).begin();
  bool isInEveryIteration = mask.empty() && first.definesAll() &&
                            first.line->blockEnd == firstLine.blockEnd &&
                            !textOf({body.begin(), first.source.begin()}).contains("cycle");
  bool isLive = isReadAfter(outermost, variable, outline);
  bool isSmall = variable.size() <= largestPrivateBytes;

  if (first.kind != Access::Define || !isPlain(variable) || hasAliases || callsInternal ||
      (calls && (variable.owner().IsModule() || semantics::FindCommonBlockContaining(variable))) ||
      (isLive && !isInEveryIteration) || !isSmall) {
    staysSerial = "iterations may share " + quoted(write) + ", which has no stated locality";
    return;
  }
  needsTwoIterations |= isLive;
  (isAlwaysDefined ? privates : firstprivates).insert(name);
}

Plan planFor(const Loop &loop, const Outline &outline, semantics::SemanticsContext &context) {
  unsigned depth = 1;
  for (const Loop *inner = &loop; (inner = soleInnerLoop(*inner, outline));)
    ++depth;
  size_t ownControls = std::get<1>(std::get<0>(controlOf(loop).t).t).size();
  for (;; --depth) {
    Plan plan(loop, depth, outline, context);
    auto isRectangular = [&](const parser::ConcurrentControl *control) {
      return !std::get<3>(control->t) && plan.isKnownBefore(boundOf<1>(*control)) &&
             plan.isKnownBefore(boundOf<2>(*control));
    };
    if (depth == 1 || (plan.staysSerial.empty() && plan.staysAsItIs.empty() &&
                       llvm::all_of(llvm::drop_begin(plan.controls, ownControls), isRectangular)))
      return plan;
  }
}

} // namespace ompjit::fortran
