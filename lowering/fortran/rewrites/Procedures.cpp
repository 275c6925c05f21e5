// Gives a kernel a pointer to each dummy procedure that it calls. Flang crashes on the dummy
// itself.
//
//                                procedure(f), pointer :: f_1; f_1 => f
//   !$omp target           =>    !$omp target
//   x = f(i)                     x = f_1(i)

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Semantics/openmp-directive-sets.h"
#include "flang/Semantics/tools.h"

using Fortran::semantics::Symbol;

namespace ompjit::fortran {
namespace {

std::string interfaceOf(const Symbol &procedure) {
  if (procedure.HasExplicitInterface())
    return procedure.name().ToString();
  return procedure.GetType() ? StringRef(procedure.GetType()->AsFortran()).lower() : "";
}

} // namespace

void pointToDummyProcedures(const Outline &outline, semantics::SemanticsContext &, Edits &edits) {
  for (const Construct &construct : outline.constructs) {
    if (!llvm::omp::allTargetSet.test(construct.id()) ||
        (construct.parent && isInTarget(*construct.parent)))
      continue;
    CharBlock body = bodyOf(construct, edits);
    std::set<const Symbol *> seen;
    for (const parser::Name *name : outline.names) {
      const Symbol *procedure = name->symbol ? &name->symbol->GetUltimate() : nullptr;
      if (!procedure || !body.Contains(name->source) || !semantics::IsDummy(*procedure) ||
          !semantics::IsProcedure(*procedure) || semantics::IsPointer(*procedure) ||
          !seen.insert(procedure).second)
        continue;
      if (semantics::IsOptional(*procedure))
        edits.refuse(name->source, "an optional procedure is not supported in a kernel");
      std::string pointer = edits.freshName("procedure");
      declareAround(construct,
                    "procedure(" + interfaceOf(*procedure) + "),pointer::" + pointer + "\n" +
                        pointer + "=>" + name->ToString() + "\n",
                    edits);
      renameVariable(*name, pointer, body, outline, edits);
    }
  }
}

} // namespace ompjit::fortran
