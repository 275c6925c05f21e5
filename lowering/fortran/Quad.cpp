#include "lowering/fortran/Quad.h"

#include "flang/Semantics/tools.h"

using namespace Fortran;

namespace ompjit::fortran {

void enableQuadPrecision(semantics::SemanticsContext &semantics) {
  constexpr int kind = 16;
  constexpr size_t bytes = 16;
  evaluate::TargetCharacteristics &target = semantics.targetCharacteristics();
  target.EnableType(common::TypeCategory::Real, kind, bytes, bytes);
  target.EnableType(common::TypeCategory::Complex, kind, 2 * bytes, bytes);

  // The module's file says -1, and has a checksum.
  semantics::Scope *module = semantics.GetBuiltinModule("iso_fortran_env_impl");
  const std::string name = "real128";
  if (semantics::Symbol *constant = module ? module->FindSymbol(name) : nullptr) {
    using Integer = evaluate::Type<common::TypeCategory::Integer, 4>;
    constant->get<semantics::ObjectEntityDetails>().set_init(
        evaluate::AsGenericExpr(evaluate::Expr<Integer>(kind)));
  }
}

} // namespace ompjit::fortran
