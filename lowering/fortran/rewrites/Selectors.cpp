#include "lowering/fortran/rewrites/Selectors.h"

#include "lowering/fortran/rewrites/Directives.h"

#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm::omp;

namespace ompjit::fortran {
namespace {

/// Adds one trait, such as `kind(gpu)` or `vendor(score(5): llvm)`. False if it is not understood.
bool addTrait(Selector &selector, TraitSet set, StringRef text) {
  StringRef name = text.split('(').first.trim(), properties = argumentsOf(text);
  TraitSelector kind = getOpenMPContextTraitSelectorKind(name == "do" ? "for" : name, set);
  if (kind == TraitSelector::invalid || getOpenMPContextTraitSetForSelector(kind) != set)
    return false;
  llvm::APInt points;
  llvm::APInt *score = nullptr;
  if (auto parts = splitOutsideBrackets(properties, ":"); parts.size() == 2) {
    uint64_t value = 0;
    if (argumentsOf(parts[0]).getAsInteger(10, value))
      return false;
    points = llvm::APInt(64, value);
    score = &points;
    properties = parts[1];
  }
  auto add = [&](TraitProperty property) { selector.traits.addTrait(property, "", score); };

  if (set == TraitSet::construct) {
    add(getOpenMPContextTraitPropertyForSelector(kind));
    return properties.empty();
  }
  if (kind == TraitSelector::user_condition) {
    add(properties == ".false." ? TraitProperty::user_condition_false
                                : TraitProperty::user_condition_true);
    if (properties != ".false." && properties != ".true.")
      selector.condition = properties;
    return true;
  }
  if (set != TraitSet::device && kind != TraitSelector::implementation_vendor)
    return false;
  for (StringRef word : splitOutsideBrackets(properties, ",")) {
    TraitProperty property = getOpenMPContextTraitPropertyKind(set, kind, word.trim("'\""));
    bool isKnown = property != TraitProperty::invalid && kind != TraitSelector::device_isa;
    add(isKnown ? property : TraitProperty::user_condition_false);
  }
  return true;
}

} // namespace

std::optional<Selector> Selector::read(StringRef text) {
  Selector selector;
  for (StringRef part : splitOutsideBrackets(text, ",")) {
    auto [name, traits] = part.split('=');
    TraitSet set = getOpenMPContextTraitSetKind(name.trim());
    for (StringRef trait : splitOutsideBrackets(traits.trim("{} "), ","))
      if (!addTrait(selector, set, trait))
        return std::nullopt;
  }
  return selector;
}

llvm::SmallVector<size_t> rankSelectors(llvm::ArrayRef<Selector> selectors, bool isOnDevice,
                                        llvm::ArrayRef<TraitProperty> constructs) {
  llvm::Triple machine(isOnDevice ? "" : llvm::sys::getProcessTriple());
  OMPContext context(isOnDevice, machine, llvm::Triple(), /*DeviceNum=*/-1);
  if (isOnDevice) {
    context.addTrait(TraitProperty::device_kind_gpu);
    context.addTrait(TraitProperty::construct_target_target);
  }
  for (TraitProperty construct : constructs)
    context.addTrait(construct);

  llvm::SmallVector<VariantMatchInfo, 1> left;
  for (const Selector &selector : selectors)
    left.push_back(selector.traits);
  llvm::SmallVector<size_t> ranking;
  for (int best; (best = getBestVariantMatchForContext(left, context)) >= 0;) {
    ranking.push_back(best);
    left[best].addTrait(TraitProperty::user_condition_false, "");
  }
  return ranking;
}

} // namespace ompjit::fortran
