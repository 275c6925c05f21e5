#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Makes `module` a host module for this machine, whichever machine or device it was printed for:
/// installs the triple and data layout, and drops the attributes that name another processor.
mlir::LogicalResult retarget(mlir::ModuleOp module, const llvm::TargetMachine &machine);

} // namespace ompjit::lowering
