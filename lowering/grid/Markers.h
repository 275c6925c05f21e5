// The calls by which construct lowering shows a GPU loop to the passes of this folder.
#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering::grid {

/// `i64 (i32 nest, i64 iterations)`: in a survey, the counter of the next loop of a nest.
constexpr llvm::StringLiteral counterMarker = "__ompjit_counter";

/// Independent iterations that one thread runs in a row:
///
///   %b = call i32 @__ompjit_batch()
///   call @__ompjit_iteration(%b)    ...the first...
///   call @__ompjit_iteration(%b)    ...the second...
constexpr llvm::StringLiteral batchMarker = "__ompjit_batch";
constexpr llvm::StringLiteral iterationMarker = "__ompjit_iteration";

/// Tells LLVM to keep each call, once and in its place, and to expect no other effect.
inline void declareMarkers(llvm::Module &module) {
  for (llvm::StringRef name : {counterMarker, batchMarker, iterationMarker})
    if (llvm::Function *marker = module.getFunction(name)) {
      marker->setOnlyAccessesInaccessibleMemory();
      marker->setWillReturn();
      marker->setConvergent();
      marker->addFnAttr(llvm::Attribute::NoMerge);
    }
}

/// Turns an iteration's short loops into straight code. The survey counts the loads that this
/// shows, and a batch gathers them.
constexpr llvm::StringLiteral straightening =
    "function(loop-mssa(loop-rotate),loop(indvars,loop-unroll-full),sroa,early-cse,"
    "instcombine<no-verify-fixpoint>,simplifycfg)";

} // namespace ompjit::lowering::grid
