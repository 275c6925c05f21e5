// Flang declares everything that a `use` brings in each procedure that can see it: 400 constants
// for `use mpi`. They can be most of a small file's code, and each later pass would have to visit
// them.
//
// A scalar number that the file never names is taken out of its scopes. Any expression from another
// file that had the name now has its value, and the module files have been written already.
#include "lowering/fortran/rewrites/UnusedConstants.h"

#include "lowering/fortran/rewrites/Text.h"

#include "flang/Semantics/tools.h"

namespace ompjit::fortran {
namespace {

bool isUsedNumber(const semantics::Symbol &symbol) {
  const semantics::Symbol &original = symbol.GetUltimate();
  const semantics::DeclTypeSpec *type = original.GetType();
  return symbol.has<semantics::UseDetails>() && semantics::IsNamedConstant(original) &&
         original.Rank() == 0 && type && type->category() == semantics::DeclTypeSpec::Numeric;
}

void forgetIn(semantics::Scope &scope, const std::set<CharBlock> &named) {
  if (scope.IsModuleFile() || scope.IsIntrinsicModules())
    return;
  std::vector<CharBlock> unused;
  for (const auto &[name, symbol] : scope)
    if (isUsedNumber(*symbol) && !named.count(name))
      unused.push_back(name);
  for (CharBlock name : unused)
    scope.erase(name);
  for (semantics::Scope &inner : scope.children())
    forgetIn(inner, named);
}

} // namespace

void forgetUnusedConstants(const Outline &outline, semantics::SemanticsContext &context) {
  std::set<CharBlock> named;
  for (const parser::Name *name : outline.names)
    named.insert(name->source);
  for (const Construct &construct : outline.constructs)
    for (const parser::OmpDirectiveSpecification *directive : {construct.begin, construct.end})
      if (directive)
        for (CharBlock word : identifiersIn(directive->source))
          named.insert(word);
  forgetIn(context.globalScope(), named);
}

} // namespace ompjit::fortran
