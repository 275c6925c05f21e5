#pragma once

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/LLVMIR/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace ompjit::lowering {

/// Gives each function a debug scope, so that translation keeps its source lines.
inline mlir::LogicalResult keepSourceLines(mlir::ModuleOp module) {
  // Flang fuses a line of an included file with those that include it, which LLVM would merge into
  // no line at all.
  module.walk([](mlir::Operation *op) {
    if (auto fused = llvm::dyn_cast<mlir::FusedLoc>(op->getLoc());
        fused && !llvm::isa_and_present<mlir::LLVM::DIScopeAttr>(fused.getMetadata()))
      if (auto first = fused.findInstanceOf<mlir::FileLineColLoc>())
        op->setLoc(first);
    // LLVM wants a place for every call in a function that has lines. Line 0 stands for none.
    if (llvm::isa<mlir::UnknownLoc>(op->getLoc()) && op->getParentOfType<mlir::LLVM::LLVMFuncOp>())
      op->setLoc(mlir::FileLineColLoc::get(op->getContext(), "", 0, 0));
  });
  mlir::PassManager passes(module.getContext());
  passes.enableVerifier(false);
  passes.addPass(mlir::LLVM::createDIScopeForLLVMFuncOpPass());
  return passes.run(module);
}

} // namespace ompjit::lowering
