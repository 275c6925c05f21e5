#pragma once

#include "ompjit/Error.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Points calls at the device library's routines, and hands each the caller's context. A function
/// that needs one gets it as a parameter; a parallel region makes its own copy.
///
///   define @f(%x) {                     define @f(ptr %context, %x) {
///     call @omp_get_thread_num()   =>     call @__ompjit_any_omp_get_thread_num(%context)
Status passContext(llvm::Module &module, llvm::Module &library, bool gpu);

/// Replaces one call by a call of the library's `routine`. False if the call does not fit it.
bool redirectToRoutine(llvm::CallInst &call, llvm::Function &routine, llvm::Value *context);

} // namespace ompjit::lowering
