// From LLVM IR back to the source, for remarks.
#pragma once

#include "ompjit/Error.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

std::string pathOf(const llvm::DILocation &place);
SourceLocation locationOf(const llvm::Instruction &instruction);
/// Of the loop that has this identifier.
SourceLocation locationOf(const llvm::MDNode *loop);
/// Nothing for a loop that the compiler has made.
SourceLocation locationOf(const llvm::Loop &loop);

/// Gives `value` the name of a variable of the source. Passes then hand it on to what they derive.
void nameAfterVariable(llvm::Value &value, llvm::StringRef variable);

/// The variable that `value` is, or that it loads, stores or points to. Empty if it is not known.
std::string variableOf(const llvm::Value &value);
/// The same in quotes, or else `otherwise`.
std::string describeVariable(const llvm::Value &value, llvm::StringRef otherwise = "a variable");

} // namespace ompjit::lowering
