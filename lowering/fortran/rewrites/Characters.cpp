//   !$omp target    =>    !$omp target map(tofrom: word)
//
// A `character` variable is no scalar to OpenMP, so it is mapped if no clause names it. Flang makes
// it firstprivate.

#include "lowering/fortran/Rewrites.h"

#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"

using Fortran::semantics::Symbol;

namespace ompjit::fortran {
namespace {

bool isCharacterScalar(const Symbol &variable) {
  const semantics::DeclTypeSpec *type = variable.GetType();
  return type && type->category() == semantics::DeclTypeSpec::Character && variable.Rank() == 0 &&
         semantics::IsVariableName(variable);
}

} // namespace

void mapCharacterVariables(const Outline &outline, semantics::SemanticsContext &context,
                           Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    if (!llvm::omp::allTargetSet.test(construct.id()) ||
        construct.find<parser::OmpClause::Default>())
      continue;
    const semantics::Scope &scope = context.FindScope(construct.begin->source);
    for (const auto &[name, symbol] : scope)
      if (symbol->test(Symbol::Flag::OmpImplicit) && symbol->test(Symbol::Flag::OmpFirstPrivate) &&
          isCharacterScalar(symbol->GetUltimate()) &&
          !scope.Contains(symbol->GetUltimate().owner()))
        edits.insert(construct.begin->source.end(), " map(tofrom:" + name.ToString() + ")");
  }
}

} // namespace ompjit::fortran
