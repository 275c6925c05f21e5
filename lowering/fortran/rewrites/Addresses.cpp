//   is_device_ptr(a, p)    =>    has_device_addr(a) is_device_ptr(p)
//
// OpenMP 5.2 says that an item which is no `c_ptr` is treated so. Flang refuses it.

#include "lowering/fortran/rewrites/Directives.h"

#include "flang/Semantics/tools.h"

namespace ompjit::fortran {

void passDeviceAddresses(const Outline &outline, semantics::SemanticsContext &context,
                         Edits &edits) {
  for (const Construct &construct : outline.constructs)
    for (const parser::OmpClause &clause : construct.clauses()) {
      if (clause.Id() != llvm::omp::OMPC_is_device_ptr)
        continue;
      std::string clauses;
      for (const parser::Designator *item : itemsOf(clause)) {
        const semantics::Symbol *symbol =
            context.FindScope(construct.begin->source).FindSymbol(item->source);
        bool isData = symbol && !semantics::IsBuiltinCPtr(symbol->GetUltimate());
        clauses +=
            (isData ? " has_device_addr(" : " is_device_ptr(") + item->source.ToString() + ")";
      }
      if (StringRef(clauses).contains("has_device_addr("))
        edits.replace(clause.source, clauses);
    }
}

} // namespace ompjit::fortran
