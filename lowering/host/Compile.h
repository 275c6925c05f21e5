// The host side, from `omp` + `llvm` to optimised LLVM IR.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Upstream's translation, which makes calls of libomp. Gives null after reporting an error.
std::unique_ptr<llvm::Module> translateHost(mlir::ModuleOp module, llvm::LLVMContext &context);

/// The part of optimisation that needs the whole program. Gives false if no code is worth more.
bool isWorthOptimising(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace ompjit::lowering
