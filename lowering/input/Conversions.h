// What the steps round dialect conversion share.
#pragma once

#include "lowering/support/Builder.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace ompjit::lowering {

/// Bridges a type and its `llvm` form, until conversion makes them one.
inline mlir::Value castTo(Builder &builder, mlir::Value value, mlir::Type type) {
  if (value.getType() == type)
    return value;
  return builder.make<mlir::UnrealizedConversionCastOp>(type, value).getResult(0);
}

/// Does not verify between the passes: `memref.alloca_scope` has several blocks for a time.
inline mlir::LogicalResult runPasses(mlir::ModuleOp module,
                                     llvm::function_ref<void(mlir::PassManager &)> addPasses) {
  mlir::PassManager passes(module.getContext(), mlir::ModuleOp::getOperationName(),
                           mlir::OpPassManager::Nesting::Implicit);
  passes.enableVerifier(false);
  addPasses(passes);
  return passes.empty() ? mlir::success() : passes.run(module);
}

} // namespace ompjit::lowering
