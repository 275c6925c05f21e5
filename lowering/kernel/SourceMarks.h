// Carries the source's loops and names through translation, for remarks.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Of the variable that an op allocates. Empty if the source has no name for it.
llvm::StringRef sourceNameOf(mlir::Operation *variable);

/// Runs before the constructs are lowered, which adds loops of the compiler's own.
void markSerialLoops(mlir::ModuleOp module);
/// Runs after that, when private copies are variables too.
void markVariables(mlir::ModuleOp module);

/// Gives each marked loop its location and each marked variable its name, and removes the marks.
void applySourceMarks(llvm::Module &module);

} // namespace ompjit::lowering
