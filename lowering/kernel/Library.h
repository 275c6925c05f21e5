// The device library, as the kernel passes use it.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering {

/// The embedded bitcode of devicelib/, read lazily.
std::unique_ptr<llvm::Module> openDeviceLibrary(llvm::LLVMContext &context, bool withGpuRoutines);

/// The routine that stands in for the external function `name`, or null.
llvm::Function *findRoutine(llvm::Module &library, llvm::StringRef name, bool gpu);

/// Takes out the routines that a CPU has only to be faster, so that it calls the host's libraries.
void dropInlinedRoutines(llvm::Module &library);

/// Calls a `ROUTINE` of the library, which must then be linked. The context is the first argument.
llvm::CallInst *callRoutine(llvm::IRBuilder<> &builder, llvm::StringRef name,
                            llvm::ArrayRef<llvm::Value *> arguments, llvm::Type *result = nullptr);

/// Links the routines that `module` calls and does not have yet.
void linkDeviceLibrary(llvm::Module &module);

/// If the kernel has many calls of the Fortran runtime's loops, keeps those out of line and
/// optimises for size. Inlined, they are specialised for their descriptors, but the time that a
/// GPU's assembler takes grows much faster than a function.
void limitRuntimeInlining(llvm::Module &module);

} // namespace ompjit::lowering
