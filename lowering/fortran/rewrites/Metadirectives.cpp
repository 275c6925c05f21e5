// Replaces a metadirective by the directive that it selects. If that depends on a condition, or on
// whether a device runs the procedure, each choice gets a branch with a copy of the code.
//
//   !$omp metadirective &                              if (n > 9) then
//   !$omp   when(user={condition(n > 9)}: simd)   =>     !$omp simd
//   do ...                                               do ...
//                                                      else
//                                                        do ...

#include "lowering/fortran/rewrites/Directives.h"
#include "lowering/fortran/rewrites/Selectors.h"

#include "flang/Semantics/openmp-directive-sets.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

using Specification = parser::OmpDirectiveSpecification;
using Held = Fortran::common::Indirection<Specification>;

struct Choice {
  std::string condition; ///< Empty for the last one.
  const Specification *directive = nullptr;
  StringRef text;

  bool operator==(const Choice &other) const {
    return condition == other.condition && directive == other.directive;
  }
  Directive id() const { return directive ? directive->DirId() : OMPD_nothing; }
  bool needsEnd() const { return getDirectiveAssociation(id()) == Association::Block; }
  bool takesCode() const {
    return needsEnd() || llvm::is_contained(getLeafConstructsOrSelf(id()), OMPD_loop) ||
           loopConstructSet.test(id());
  }
};

Choice choose(const std::optional<Held> &directive, StringRef text) {
  return {.directive = directive ? &directive->value() : nullptr, .text = text};
}

/// `begin metadirective` has been respelled as `assume`.
bool isDelimited(const Construct &construct) {
  return construct.id() == OMPD_assume &&
         (findClause(construct, OMPC_when) || findClause(construct, OMPC_otherwise) ||
          findClause(construct, OMPC_default));
}

class Expander {
public:
  Expander(const Outline &outline, Edits &edits) : outline(outline), edits(edits) {}

  void expand(const Construct &construct) {
    if (copied.Contains(construct.begin->source))
      return edits.refuse(construct.begin->source,
                          "a metadirective is not supported inside one that chooses at run time");
    llvm::SmallVector<TraitProperty> traits;
    bool isOnDevice = addTraits(construct.parent, traits);
    std::vector<Choice> choices = choicesOf(construct, isOnDevice, traits);
    if (choices.empty())
      return edits.refuse(construct.begin->source, "this context selector is not supported");
    std::string isHost;
    if (auto others = choicesOf(construct, true, traits); others != choices) {
      isHost = edits.freshName("is_host");
      for (Choice &other : others)
        other.condition = ".not." + isHost + "()" +
                          (other.condition.empty() ? "" : ".and.(" + other.condition + ")");
      choices.insert(choices.begin(), others.begin(), others.end());
    }
    if (choices.size() == 1)
      chosen[&construct] = choices[0].id();
    write(construct, choices, isHost);
  }

private:
  /// Those of the constructs inside any `target`. Tells whether there is one.
  bool addTraits(const Construct *construct, llvm::SmallVector<TraitProperty> &traits) {
    if (!construct)
      return false;
    bool isOnDevice = addTraits(construct->parent, traits);
    auto choice = chosen.find(construct);
    for (Directive leaf :
         getLeafConstructsOrSelf(choice == chosen.end() ? construct->id() : choice->second)) {
      if (leaf == OMPD_target) {
        traits.clear();
        isOnDevice = true;
      } else if (leaf == OMPD_teams) {
        traits.push_back(TraitProperty::construct_teams_teams);
      } else if (leaf == OMPD_parallel) {
        traits.push_back(TraitProperty::construct_parallel_parallel);
      } else if (leaf == OMPD_do) {
        traits.push_back(TraitProperty::construct_for_for);
      } else if (leaf == OMPD_simd) {
        traits.push_back(TraitProperty::construct_simd_simd);
      }
    }
    return isOnDevice;
  }

  /// In the order in which to test them. None if a selector is not understood.
  static std::vector<Choice> choicesOf(const Construct &construct, bool isOnDevice,
                                       llvm::ArrayRef<TraitProperty> traits) {
    std::vector<Selector> selectors;
    std::vector<Choice> offered, choices;
    Choice otherwise;
    for (const parser::OmpClause &clause : construct.clauses()) {
      StringRef arguments = argumentsOf(textOf(clause.source));
      if (const auto *when = std::get_if<parser::OmpClause::When>(&clause.u)) {
        auto parts = splitOutsideBrackets(arguments, ":");
        std::optional<Selector> selector = Selector::read(parts.front());
        if (!selector)
          return {};
        selectors.push_back(*selector);
        offered.push_back(choose(std::get<1>(when->v.t), parts.back()));
        offered.back().condition = selector->condition;
      } else if (const auto *other = std::get_if<parser::OmpClause::Otherwise>(&clause.u)) {
        otherwise = other->v ? choose(other->v->v, arguments) : Choice();
      } else if (const auto *older = std::get_if<parser::OmpClause::Default>(&clause.u);
                 older && std::holds_alternative<Held>(older->v.u)) {
        otherwise = {.directive = &std::get<Held>(older->v.u).value(), .text = arguments};
      } else {
        return {};
      }
    }
    for (size_t best : rankSelectors(selectors, isOnDevice, traits))
      if (choices.emplace_back(offered[best]).condition.empty())
        return choices;
    choices.push_back(otherwise);
    return choices;
  }

  /// The end of the DO construct that starts right at `start`, or null.
  const char *endOfLoopAt(const char *start) const {
    for (const Loop &loop : outline.loops)
      if (const char *first = std::get<0>(loop.node->t).source.begin();
          first >= start && textOf({start, first}).trim().empty())
        return std::get<2>(loop.node->t).source.end();
    return nullptr;
  }

  void write(const Construct &construct, llvm::ArrayRef<Choice> choices,
             const std::string &isHost) {
    bool hasEnd = isDelimited(construct) && construct.end;
    CharBlock line = lineOf(*construct.begin, edits);
    // What was put after `begin metadirective` goes with it.
    CharBlock head =
        hasEnd ? CharBlock(line.begin(), edits.lineOf(line.end() + 1).end() - 1) : line;
    CharBlock tail = hasEnd ? lineOf(*construct.end, edits) : CharBlock(head.end(), head.end());
    if (!hasEnd && choices.size() > 1 && llvm::any_of(choices, std::mem_fn(&Choice::takesCode))) {
      const char *end = endOfLoopAt(head.end());
      if (!end)
        return edits.refuse(line, "a choice at run time needs a DO construct to follow, or "
                                  "'begin metadirective' and 'end metadirective'");
      tail = CharBlock(end, end);
    }
    // A first statement keeps a BLOCK from being taken for the whole region.
    bool startsWithBlock =
        hasEnd && textOf({head.end(), tail.begin()}).ltrim().starts_with("block");
    auto opening = [&](const Choice &choice) {
      return choice.id() == OMPD_nothing
                 ? ""
                 : "!$omp " + choice.text.str() + (startsWithBlock ? "\ncontinue" : "");
    };
    auto closing = [&](const Choice &choice) {
      return hasEnd && choice.needsEnd()
                 ? "\n!$omp end " + choice.directive->DirName().source.ToString()
                 : "";
    };
    std::string before, after = closing(choices.back());
    if (!isHost.empty())
      before = "continue\nblock\nuse omp_lib,only:" + isHost + "=>omp_is_initial_device\n";
    for (const Choice &choice : choices.drop_back())
      before += "if(" + choice.condition + ")then\n" + opening(choice) +
                CharBlock(head.end(), tail.begin()).ToString() + closing(choice) + "\nelse ";
    if (choices.size() > 1) {
      copied = CharBlock(head.end(), tail.begin());
      before += "\n";
      after += isHost.empty() ? "\nend if" : "\nend if\nend block";
    }
    edits.replace(head, before + opening(choices.back()));
    edits.replace(tail, after);
  }

  const Outline &outline;
  Edits &edits;
  std::map<const Construct *, Directive> chosen;
  CharBlock copied; ///< The code of the latest metadirective with several branches.
};

} // namespace

void expandMetadirectives(const Outline &outline, Edits &edits) {
  Expander expander(outline, edits);
  for (const Construct &construct : outline.constructs)
    if (construct.id() == OMPD_metadirective || isDelimited(construct))
      expander.expand(construct);
}

} // namespace ompjit::fortran
