// What construct lowering tells the CPU optimiser, in LLVM IR.
#pragma once

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering::markers {

/// A loop property, with the i32 id of the loop's parallel region (0 outside any). No iteration
/// reads or writes shared memory that another writes, and none asks which thread runs it. Memory
/// private to the thread is not covered: an alloca or a block of the heap without `sharedMemory`
/// may carry state from one to the next.
///
/// The loop is `for (i64 i = begin; i < end; ++i)`. A collapsed nest is a rectangular nest of such
/// loops, each of them marked.
constexpr llvm::StringLiteral independentLoop = "ompjit.independent";

/// Instruction metadata on an alloca, or on a call that gives an address: the regions, as i32s, in
/// whose loops that memory is shared.
constexpr llvm::StringLiteral sharedMemory = "ompjit.shared";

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

/// A `start` that stands before an ordinary loop inside the nest, whose sums for the same variable
/// may be spread too.
constexpr llvm::StringLiteral serialReductionStart = "ompjit.reduction.start.serial.";

/// The same for a reduction of an array, which stays in the thread's own memory:
///
///   call @ompjit.reduction.array.start.N(ptr %elements, i64 %count, T %identity)
///   ... the nest ...
///   call @ompjit.reduction.array.end.N(ptr %elements, ptr @combine)     ; T @combine(T, T)
constexpr llvm::StringLiteral arrayReductionStart = "ompjit.reduction.array.start.";
constexpr llvm::StringLiteral arrayReductionEnd = "ompjit.reduction.array.end.";

/// What these prefixes share.
constexpr llvm::StringLiteral anyReduction = "ompjit.reduction.";
bool isReductionMarker(const llvm::Value &value, llvm::StringRef prefix = anyReduction);

/// The region of a marked loop that the optimiser made itself.
constexpr int noRegion = -1;
/// The region of an ordinary loop whose iterations are proven independent, in all memory.
constexpr int provenRegion = -2;

bool isIndependent(const llvm::Loop &loop);
/// Of `loop` and those around it, the outermost that is marked. Either may be null.
const llvm::Loop *outermostIndependent(const llvm::Loop *loop);
bool isSharedIn(const llvm::Instruction &memory, const llvm::Loop &loop);

/// Sets a property of the loop whose only back edge is `closer`.
void setProperty(llvm::Instruction &closer, llvm::StringRef name, std::optional<int> value = {});

/// These leave LLVM IR with the same meaning.
void removeAll(llvm::Module &module);
void removeReductions(llvm::Module &module);

} // namespace ompjit::lowering::markers
