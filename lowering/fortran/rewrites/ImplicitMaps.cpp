// Gives a clause to each variable whose implicit treatment on `target` Flang gets wrong or refuses.
//
//   target                                       =>    target map(tofrom: word)
//   target defaultmap(firstprivate: aggregate)   =>    target firstprivate(table)
//
// A `character` variable is an aggregate to OpenMP, and a scalar to Flang. Flang takes only one
// `defaultmap`, and only one that maps. That one stays, since an implicit map may find just a part
// of its array present.

#include "lowering/fortran/rewrites/Directives.h"
#include "lowering/fortran/rewrites/Sharing.h"

#include "flang/Parser/tools.h"
#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"

using namespace llvm::omp;
using Fortran::semantics::Scope;
using Fortran::semantics::Symbol;
using llvm::StringRef;

namespace ompjit::fortran {
namespace {

/// The two words of `defaultmap(behaviour: category)`.
struct Rule {
  explicit Rule(const parser::OmpClause &clause) {
    auto [left, right] = argumentsOf(textOf(clause.source)).split(':');
    behaviour = left.trim();
    category = right.trim().empty() ? "all" : right.trim();
  }
  bool maps() const {
    return behaviour != "none" && behaviour != "firstprivate" && behaviour != "default";
  }
  StringRef behaviour, category;
};

bool isCharacter(const Symbol &variable) {
  return variable.GetType()->category() == semantics::DeclTypeSpec::Character;
}

StringRef categoryOf(const Symbol &variable) {
  if (semantics::IsAllocatable(variable))
    return "allocatable";
  if (semantics::IsPointer(variable))
    return "pointer";
  return isNumberOrLogical(variable) ? "scalar" : "aggregate";
}

bool isNamedInClause(const Symbol &variable, const Construct &construct) {
  for (const parser::OmpClause &clause : construct.clauses()) {
    // On a combined directive, these say nothing of what `target` does.
    if (clause.Id() == OMPC_shared || clause.Id() == OMPC_depend || clause.Id() == OMPC_aligned)
      continue;
    for (const parser::Designator *item : itemsOf(clause))
      if (const Symbol *named = parser::GetFirstName(*item).symbol)
        if (&named->GetUltimate() == &variable)
          return true;
    if (listsCommonBlockOf(clause, variable))
      return true;
  }
  return false;
}

/// Whether `use` is of a copy that is made within `region`, and starts undefined.
bool isOfPrivateCopy(const Symbol &use, const Scope &region) {
  for (const Symbol *symbol = &use; region.Contains(symbol->owner());) {
    if (symbol->test(Symbol::Flag::OmpPrivate) || symbol->test(Symbol::Flag::OmpPreDetermined))
      return true;
    const auto *copy = symbol->detailsIf<semantics::HostAssocDetails>();
    if (!copy)
      break;
    symbol = &copy->symbol();
  }
  return false;
}

/// The first use of each variable that the region takes from outside with no clause.
std::vector<const parser::Name *> implicitVariables(const Construct &target, CharBlock body,
                                                    const Outline &outline, const Scope &region) {
  std::vector<const parser::Name *> found;
  std::set<const Symbol *> seen;
  for (const parser::Name *name : outline.names) {
    if (!name->symbol || !body.Contains(name->source))
      continue;
    const Symbol &variable = name->symbol->GetUltimate();
    const Symbol *visible = region.FindSymbol(name->source);
    if (visible && &visible->GetUltimate() == &variable && !region.Contains(variable.owner()) &&
        variable.has<semantics::ObjectEntityDetails>() && variable.GetType() &&
        semantics::IsVariableName(variable) && !isDeclareTarget(variable) &&
        !isOfPrivateCopy(*name->symbol, region) && seen.insert(&variable).second &&
        !isNamedInClause(variable, target))
      found.push_back(name);
  }
  return found;
}

void makeExplicit(const Construct &target, const Outline &outline, const Scope &region,
                  Edits &edits) {
  std::map<StringRef, const parser::OmpClause *> rules;
  const parser::OmpClause *kept = nullptr;
  for (const parser::OmpClause &clause : target.clauses()) {
    if (clause.Id() != OMPC_defaultmap)
      continue;
    Rule rule(clause);
    if (!rules.emplace(rule.category, &clause).second || (rules.size() > 1 && rules.count("all")))
      return edits.refuse(clause.source, "two 'defaultmap' clauses apply to one category");
    if (rule.maps() && (!kept || rule.category == "aggregate"))
      kept = &clause;
  }
  edits.eraseClauses(target.clauses(), [&](const parser::OmpClause &clause) {
    return clause.Id() == OMPC_defaultmap && &clause != kept;
  });

  // A combined directive gives each thread a copy, which only nested directives can tell from one.
  bool needsOneCopy = target.id() != OMPD_target &&
                      llvm::any_of(outline.constructs,
                                   [&](const Construct &inner) { return inner.parent == &target; });
  for (const parser::Name *use :
       implicitVariables(target, bodyOf(target, edits), outline, region)) {
    const Symbol &variable = use->symbol->GetUltimate();
    StringRef category = categoryOf(variable);
    auto found = rules.find(rules.count("all") ? "all" : category);
    const parser::OmpClause *clause = found == rules.end() ? nullptr : found->second;
    std::string behaviour = clause ? Rule(*clause).behaviour.str() : "default";
    std::string name = use->ToString();
    bool isText = isCharacter(variable) && variable.Rank() == 0 && category == "aggregate";
    auto add = [&](const std::string &start) {
      edits.insert(target.begin->source.end(), " " + start + name + ")");
    };
    // The index of a loop is private with no clause.
    if (behaviour == "none" && llvm::any_of(outline.loops, [&](const Loop &loop) {
          return loop.construct == &target && indexOf(*loop.node) == name;
        }))
      continue;
    if (behaviour == "none") {
      edits.refuse(use->source, "with 'defaultmap(none)', a clause must name '" + name + "'");
    } else if (behaviour == "firstprivate") {
      if (category != "scalar" && needsOneCopy)
        edits.refuse(use->source, "'defaultmap(firstprivate)' is not supported for '" + name +
                                      "' on this combined directive: give 'target' its own line");
      else if (category != "scalar")
        add("firstprivate(");
    } else if (behaviour == "default") {
      if (isText)
        add("map(tofrom:");
    } else if (clause != kept || isText) {
      add(behaviour == "present" ? "map(present,alloc:" : "map(" + behaviour + ":");
    }
  }
}

/// Whether semantic analysis has found an error in this list item.
bool isBlamed(const parser::Designator &item, semantics::SemanticsContext &context) {
  return llvm::any_of(context.messages().messages(), [&](const parser::Message &message) {
    auto place = message.GetProvenanceRange(context.allCookedSources());
    return message.IsFatal() && place == context.allCookedSources().GetProvenanceRange(
                                             parser::GetFirstName(item).source);
  });
}

} // namespace

void hideDefaultmapNone(const Outline &outline) {
  using Behaviour = parser::OmpDefaultmapClause::ImplicitBehavior;
  for (const Construct &construct : outline.constructs)
    for (const parser::OmpClause &clause : construct.clauses())
      if (const auto *rule = std::get_if<parser::OmpClause::Defaultmap>(&clause.u))
        if (const auto &behaviour = std::get<Behaviour>(rule->v.t); behaviour == Behaviour::None)
          const_cast<Behaviour &>(behaviour) = Behaviour::Default;
}

void spellOutImplicitMaps(const Outline &outline, semantics::SemanticsContext &context,
                          Edits &edits) {
  for (const Construct &construct : outline.constructs)
    if (allTargetSet.test(construct.id()))
      makeExplicit(construct, outline, context.FindScope(construct.begin->source), edits);
}

//                                   block; asynchronous :: x
//   target firstprivate(x)    =>    target firstprivate(x)
//
// Flang keeps a variable's marks from other directives, and then takes it for mapped and private at
// once. The attribute, which only limits optimisation, gives the block an unmarked symbol for it.
void forgetEarlierMaps(const Outline &outline, semantics::SemanticsContext &context, Edits &edits) {
  const Symbol::Flags copied{Symbol::Flag::OmpPrivate, Symbol::Flag::OmpFirstPrivate,
                             Symbol::Flag::OmpLastPrivate, Symbol::Flag::OmpLinear};
  const Symbol::Flags mapped{Symbol::Flag::OmpMapTo, Symbol::Flag::OmpMapFrom,
                             Symbol::Flag::OmpMapToFrom, Symbol::Flag::OmpMapStorage,
                             Symbol::Flag::OmpMapDelete};
  for (const Construct &construct : outline.constructs) {
    if (construct.id() != OMPD_target && construct.id() != OMPD_target_simd)
      continue;
    const Scope &outside = context.FindScope(construct.begin->source).parent();
    std::string lines;
    std::set<CharBlock> names;
    for (const parser::OmpClause &clause : construct.clauses()) {
      bool isMap = clause.Id() == OMPC_map;
      if (!llvm::is_contained(
              {OMPC_map, OMPC_private, OMPC_firstprivate, OMPC_lastprivate, OMPC_linear},
              clause.Id()))
        continue;
      for (const parser::Designator *item : itemsOf(clause))
        if (const Symbol *variable = outside.FindSymbol(parser::GetFirstName(*item).source);
            variable && (variable->flags() & (isMap ? copied : mapped)).any() &&
            isBlamed(*item, context) && names.insert(variable->name()).second)
          lines += "asynchronous::" + variable->name().ToString() + "\n";
    }
    if (lines.empty())
      continue;
    // A BLOCK straight after a directive would end that directive's region.
    CharBlock extent = extentOf(construct, edits);
    edits.insert(extent.begin(), "continue\nblock\n" + lines);
    edits.insert(extent.end(), "\nend block");
  }
}

} // namespace ompjit::fortran
