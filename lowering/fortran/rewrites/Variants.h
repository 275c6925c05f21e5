#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace Fortran::semantics {
class Scope;
}

namespace ompjit::fortran {

/// Lets each call go to the variant that `recordVariants` has noted for its context, in this file
/// or in a module that it uses. On failure, the error has been printed.
mlir::LogicalResult callVariants(mlir::ModuleOp module, const Fortran::semantics::Scope &global);

} // namespace ompjit::fortran
