// The form in which outlining hands a kernel to the kernel passes.
//
// A kernel module is `omp` over `llvm`. It holds the entry function and every symbol that it can
// reach: functions, globals, privatisers, reductions and critical names. The entry has one `i64` or
// `!llvm.ptr` argument for each of the kernel's own slots. Its body rebuilds by-value parameters in
// allocas and then runs the former target region, whose own privatisation is already applied. Code
// outside `omp.teams` is run by every team, so it has no effect beyond its own allocas unless the
// launch has one team. A `num_teams`, `thread_limit` or `if` left on `omp.teams` caps the grid.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace ompjit::lowering {

/// A unit attribute on the entry function.
constexpr llvm::StringLiteral entryAttribute = "ompjit.kernel";

/// An integer attribute on a global or function: the slot that holds its address. A variable gets
/// its address on the device, and is a declaration here. A function whose address is taken, or that
/// an indirect call may reach, gets its host address, so function pointers mean the same
/// everywhere.
constexpr llvm::StringLiteral slotAttribute = "ompjit.slot";

/// A unit attribute on the `omp.loop_nest` whose iteration count the host computes for the launch.
constexpr llvm::StringLiteral countedAttribute = "ompjit.counted";

/// A unit attribute on an `omp.parallel` whose `if` and `num_threads` the host evaluates, such that
/// the kernel gets a variant of its own if they leave it one thread in all.
constexpr llvm::StringLiteral sizedAttribute = "ompjit.sized";

} // namespace ompjit::lowering
