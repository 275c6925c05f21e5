// The kernel's entry function, in two stages.
#pragma once

#include "lowering/targets/Target.h"

namespace ompjit::lowering {

/// Builds the function that makes the context and calls the body with the variant's constants. It
/// takes the thread's place and then each slot, the header's first.
llvm::Function *buildEntry(llvm::Module &module, llvm::StringRef name, Target &target,
                           const Variant &variant);

/// Gives the entry the signature that KernelAbi.h promises. A slot that then lies in memory is
/// loaded once, at the start.
llvm::Function *fitEntryToAbi(llvm::Function &entry, const Target &target);

} // namespace ompjit::lowering
