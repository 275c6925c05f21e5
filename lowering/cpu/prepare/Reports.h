#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// Moves each conditional `PRINT` or `STOP` of a marked loop into a function of its own, which the
/// lanes that need it call one after another.
///
///   if (x(i) < 0) { print(i); stop }    =>    if (x(i) < 0) report(i)
///
/// That is sound as the iterations may run in any order, and so may their output.
/// It may span several blocks, as an implied `DO` does. What leads to a stop may change anything,
/// since nothing runs afterwards to see it.
/// A stop seems to return, so that the loop has no exit but its own.
void outlineReports(llvm::Function &function);

/// Whether a report is given no address of an array that `loop` may store to. It would otherwise
/// see what later lanes have stored.
bool readsUnchangedMemory(const llvm::CallInst &report, const llvm::Loop &loop, Analyses &analyses);

bool isReport(const llvm::Instruction &instruction);

} // namespace ompjit::lowering::cpu
