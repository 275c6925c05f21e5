#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

/// Translates a kernel module without `omp` ops to LLVM IR, in which everything is internal and the
/// loops of cpu/Markers.h have their metadata. The target stays the host's until the target's
/// `prepare`, so that the passes between need not mind address spaces.
std::unique_ptr<llvm::Module> translateKernel(mlir::ModuleOp module, llvm::LLVMContext &context,
                                              const llvm::TargetMachine &host, bool withLines);

} // namespace ompjit::lowering
