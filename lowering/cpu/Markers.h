// What construct lowering tells the CPU optimiser, in LLVM IR.
#pragma once

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering::markers {

/// A loop property, with the i32 id of the loop's parallel region (0 outside any). No iteration
/// reads or writes shared memory that another writes, and none asks which thread runs it. Memory
/// private to the thread is not covered: an alloca without `sharedAlloca`, or a block from `malloc`
/// without it, may carry state from one to the next.
///
/// The loop is `for (i64 i = begin; i < end; ++i)`. A collapsed nest is a rectangular nest of such
/// loops, each of them marked.
constexpr llvm::StringLiteral independentLoop = "ompjit.independent";

/// Instruction metadata on an alloca: the regions, as i32s, in whose loops it is shared memory.
constexpr llvm::StringLiteral sharedAlloca = "ompjit.shared";

/// Prefixes of two pure functions that enclose a marked nest for each declared reduction by value:
///
///   %first = call T @ompjit.reduction.start.N(T %sofar, T %identity)
///   ... the nest, which accumulates from %first to %last ...
///   %total = call T @ompjit.reduction.end.N(T %last, ptr @combine)      ; T @combine(T, T)
///
/// Both return their first argument. They permit one accumulator a lane: the first starts from
/// %sofar, the others from %identity, and `end` folds them with @combine.
constexpr llvm::StringLiteral reductionStart = "ompjit.reduction.start.";
constexpr llvm::StringLiteral reductionEnd = "ompjit.reduction.end.";

/// The region of a marked loop that the optimiser made itself.
constexpr int noRegion = -1;
/// The region of an ordinary loop whose iterations are proven independent, in all memory.
constexpr int provenRegion = -2;

bool isIndependent(const llvm::Loop &loop);
bool isSharedIn(const llvm::Instruction &memory, const llvm::Loop &loop);

/// Sets a property of the loop whose only back edge is `closer`.
void setProperty(llvm::Instruction &closer, llvm::StringRef name, std::optional<int> value = {});

/// These leave LLVM IR with the same meaning.
void removeAll(llvm::Module &module);
void removeReductions(llvm::Module &module);

} // namespace ompjit::lowering::markers
