// Takes back an implicit `firstprivate` that Flang gives a variable against OpenMP's rules.
//
//   On `target`    Only scalars of numeric or logical type are firstprivate. Flang adds
//                  a module's arrays that an inner construct names, and the locals of a
//                  BLOCK in the region.
//   On `task`      What the enclosing parallel region shares stays shared. Flang loses track
//                  of that if the region is combined with `target`.

#include "lowering/fortran/rewrites/Sharing.h"

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"

using namespace llvm::omp;
using Fortran::semantics::Scope;
using Fortran::semantics::Symbol;

namespace ompjit::fortran {
namespace {

using Flag = Symbol::Flag;

bool isImplicitCopy(const Symbol &symbol) {
  return symbol.test(Flag::OmpImplicit) && symbol.test(Flag::OmpFirstPrivate) &&
         !symbol.test(Flag::OmpExplicit);
}

bool isPrivate(const Symbol &symbol) {
  return (symbol.flags() & Symbol::Flags{Flag::OmpPrivate, Flag::OmpFirstPrivate,
                                         Flag::OmpLastPrivate, Flag::OmpLinear, Flag::OmpReduction})
      .any();
}

bool isInside(const Symbol &symbol, const Scope &scope) {
  return scope.Contains(symbol.GetUltimate().owner());
}

/// Whether all threads of the `target parallel` region around `task` have one `variable`.
bool isSharedByTargetRegion(const Construct &task, const Scope &scope, const Symbol &variable,
                            semantics::SemanticsContext &context) {
  const Construct *region = task.parent;
  while (region && !allParallelSet.test(region->id()))
    region = region->parent;
  if (!region || !allTargetSet.test(region->id()))
    return false;
  const Scope &regionScope = context.FindScope(region->begin->source);
  if (isInside(variable, regionScope))
    return false;
  for (const Scope *outer = &scope.parent(); regionScope.Contains(*outer); outer = &outer->parent())
    if (auto own = outer->find(variable.name()); own != outer->end() && isPrivate(*own->second))
      // The target's implicit copy is one for the whole team.
      return outer == &regionScope && isImplicitCopy(*own->second) &&
             !findClause(*region, OMPC_default);
  return true;
}

} // namespace

bool isNumberOrLogical(const Symbol &variable) {
  const semantics::DeclTypeSpec *type = variable.GetType();
  return type && variable.Rank() == 0 && !semantics::IsAllocatableOrPointer(variable) &&
         type->category() != semantics::DeclTypeSpec::Character && !type->AsDerived();
}

bool isDeclareTarget(const Symbol &variable) {
  const Symbol *common = semantics::FindCommonBlockContaining(variable);
  return variable.test(Flag::OmpDeclareTarget) || (common && common->test(Flag::OmpDeclareTarget));
}

void mendImplicitSharing(const Outline &outline, semantics::SemanticsContext &context) {
  for (const Construct &construct : outline.constructs) {
    bool isTarget = allTargetSet.test(construct.id());
    bool isTask = construct.id() == OMPD_task || topTaskloopSet.test(construct.id());
    if (!isTarget && !isTask)
      continue;
    Scope &scope = context.FindScope(construct.begin->source);
    for (auto &[name, symbol] : scope) {
      if (!isImplicitCopy(*symbol))
        continue;
      bool hasDefault = findClause(construct, OMPC_default);
      bool isWrong =
          isInside(*symbol, scope) ||
          (isTarget ? !hasDefault && (!isNumberOrLogical(symbol->GetUltimate()) ||
                                      isDeclareTarget(symbol->GetUltimate()))
                    : !hasDefault && isSharedByTargetRegion(construct, scope, *symbol, context));
      if (isWrong)
        symbol->flags().reset(Flag::OmpImplicit).reset(Flag::OmpFirstPrivate).set(Flag::OmpShared);
    }
  }
}

} // namespace ompjit::fortran
