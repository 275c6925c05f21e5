// Reading and removing the markers of a CPU's loops, which Markers.h describes.
#pragma once

#include "lowering/ir/Markers.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering::markers {

bool isReductionMarker(const llvm::Value &value, llvm::StringRef prefix = anyReduction);

/// The region of a marked loop that the optimiser made itself.
constexpr int noRegion = -1;
/// That of a loop whose iterations are proven independent in all memory. One that has scratch
/// memory has a lower number of its own.
constexpr int provenRegion = -2;

bool isIndependent(const llvm::Loop &loop);
bool isProven(const llvm::Loop &loop);
/// Whether it is independent, or is a shared loop that may yet be proven so.
bool mayGetLanes(const llvm::Loop &loop);
/// Whether the loop has the fact `anyOrder`: it is one that threads share.
bool isParallel(const llvm::Loop &loop);
/// Whether the loop is one that a declared reduction may be spread over.
bool isParallelOrSimd(const llvm::Loop &loop);
/// Of `loop` and those around it, the outermost that may get lanes. Either may be null.
const llvm::Loop *outermostForLanes(const llvm::Loop *loop);
bool isSharedIn(const llvm::Instruction &memory, const llvm::Loop &loop);

/// Sets a property of the loop whose only back edge is `closer`.
void setProperty(llvm::Instruction &closer, llvm::StringRef name, std::optional<int> value = {});

void markProven(const llvm::Loop &loop, int region = provenRegion,
                llvm::ArrayRef<llvm::AllocaInst *> scratch = {});

/// These leave LLVM IR with the same meaning.
void removeAll(llvm::Module &module);
void removeReductions(llvm::Module &module);

} // namespace ompjit::lowering::markers
