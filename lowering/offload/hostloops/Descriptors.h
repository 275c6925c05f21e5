// Finds Fortran's descriptors in host code, where `llvm` has left only their addresses.
#pragma once

#include "lowering/support/Builder.h"

namespace ompjit::lowering {

/// The type of the descriptor at `address`, going by its definition and its uses. Null if they show
/// none, or one of assumed rank.
mlir::Type descriptorTypeAt(mlir::Value address, const mlir::SymbolTable &symbols);

/// Whether `address` is that of a descriptor which is the same wherever it is read: an argument
/// that is read in place, which Flang does not do for pointers and allocatables, or a copy on the
/// stack that is filled once.
bool isFixedDescriptor(mlir::Value address, const mlir::SymbolTable &symbols);

/// The address of the `type` at `offset` in `variable`, or of zeros if that is an absent argument.
mlir::Value addressOrZeros(Builder &builder, mlir::Value variable, int64_t offset, mlir::Type type);

/// Copies what lies there to the stack.
mlir::Value copyOf(Builder &builder, mlir::Value variable, int64_t offset, mlir::Type type);
/// The variable whose start `copy` was made from in that way, or null.
mlir::Value originalOf(mlir::Value copy);

} // namespace ompjit::lowering
