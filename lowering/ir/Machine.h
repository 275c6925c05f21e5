// LLVM's optimiser and code generators.
#pragma once

#include "ompjit/Error.h"

#include "llvm/Target/TargetMachine.h"

namespace ompjit::lowering {

Result<std::unique_ptr<llvm::TargetMachine>>
createMachine(llvm::StringRef triple, llvm::StringRef cpu, llvm::StringRef features, int optLevel);

/// For position-independent code on the CPU that this process runs on.
Result<std::unique_ptr<llvm::TargetMachine>> createHostMachine(int optLevel);

/// Runs passes given in `opt`'s notation, such as "function(sroa,instcombine)" or "default<O2>".
void runPasses(llvm::Module &module, llvm::TargetMachine &machine, llvm::StringRef pipeline);

/// An object file, or assembly text. `skipped` names a pass of the back end to leave out.
std::string emitCode(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
                     llvm::StringRef skipped = {});

} // namespace ompjit::lowering
