// Chooses the code behind a math function on a CPU: a formula, written in place or as a function of
// the module's own, or else a routine of SLEEF's. The choice of place never changes a result.
#pragma once

#include "lowering/cpu/analysis/Processor.h"

#include "llvm/IR/IRBuilder.h"

namespace ompjit::lowering::cpu {

/// The name of the function x^(quarters / 4).
std::string quarterPowerName(int quarters);

bool hasFormula(llvm::StringRef name, const Processor &processor);
bool isSlowUnlessPositive(llvm::StringRef name);

/// In place, nothing is spilled around a call, and neighbouring formulas overlap and share work.
/// Out of line, the formula is compiled once for all its calls.
enum class Placement : uint8_t { InPlace, OutOfLine };

/// Computes the function that C calls `name` for doubles, of floats, doubles or vectors of either.
/// It may split the block before `at`.
llvm::Value *computeMath(llvm::Instruction &at, llvm::StringRef name,
                         llvm::ArrayRef<llvm::Value *> arguments, const Processor &processor,
                         Placement placement);

} // namespace ompjit::lowering::cpu
