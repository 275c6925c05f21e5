// Flang leaves arrays to the heap and to its runtime even where their size is a small constant. In
// a kernel that costs each thread or iteration an allocation, and keeps the array out of registers.
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// A temporary of up to so many elements is on the stack even where a recursion may be deep.
constexpr int64_t maxHostElements = 64;

/// In a kernel, makes the `firstprivate` copy of an array of numbers a loop instead of a call, as
/// the two sides cannot overlap. That of a record of numbers becomes a copy of its bits, which the
/// host can pass by value. Runs on HLFIR.
void exposePrivateCopies(mlir::ModuleOp module);

/// Moves small temporaries and private arrays to the stack. Runs on FIR that still
/// has structured control flow.
///
///   %t = fir.allocmem !fir.array<4xf64>            %t = fir.alloca !fir.array<4xf64>
///   ...                                     =>     ...
///   fir.freemem %t
void moveSmallArraysToStack(mlir::ModuleOp module);

} // namespace ompjit::lowering
