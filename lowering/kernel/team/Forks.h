#pragma once

#include "llvm/IR/Instructions.h"

namespace ompjit::lowering {

/// Decides which parallel regions the whole team runs: those that sequential code opens. Functions
/// that open one are inlined into the entry, which gives them their team-wide form. A region that
/// stays behind a call, being nested or recursive, runs on its caller's thread alone.
///
///   entry: call @f          entry: ...
///   f:     ...        =>           call @ompjit.region.1.wide(%own context, true, ...)
///          call @ompjit.region.1(%context, false, ...)
///
/// Each wide call has a callee of its own, which is not inlined until the entry is SPMD code.
void chooseWideRegions(llvm::Function &entry);

llvm::SmallVector<llvm::CallInst *> wideCalls(llvm::Function &entry);

/// The entry's call of `markers::sequentialStart`; null once it is SPMD code, or on a CPU with one
/// thread.
llvm::CallInst *findSequentialStart(llvm::Function &entry);

} // namespace ompjit::lowering
