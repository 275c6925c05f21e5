// `ompjit.turn(i, n)` is `i % n`, where `i` counts the iterations of the enclosing loop from zero
// and `n` is a power of two. It picks an iteration's copy of private data. No more than `n` lanes
// run that loop, from a multiple of their number, so their copies lie side by side.
#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering::cpu {

constexpr llvm::StringLiteral turnFunction = "ompjit.turn";

llvm::Instruction *createTurn(llvm::IRBuilderBase &builder, llvm::Value *iteration, unsigned count);

/// `n` if `value` is a turn, else 0.
unsigned turnCount(const llvm::Value &value);

/// Replaces the turns that no vector loop has consumed by their arithmetic.
void lowerTurns(llvm::Module &module);

} // namespace ompjit::lowering::cpu
