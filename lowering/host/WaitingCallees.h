#pragma once

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/MapVector.h"

namespace ompjit::lowering {

/// By the names of the originals.
using FunctionCopies = llvm::MapVector<llvm::StringRef, mlir::LLVM::LLVMFuncOp>;

/// Copies each function that may wait for its caller's team, with one more parameter.
///
///   func @f() { omp.barrier }    =>    func @f.cancellable(%flag: ptr) { omp.barrier }
FunctionCopies copyWaitingFunctions(mlir::ModuleOp module);

void redirect(mlir::LLVM::CallOp call, mlir::LLVM::LLVMFuncOp copy, mlir::Value flag);

} // namespace ompjit::lowering
