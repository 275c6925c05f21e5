// Questions about `llvm` types and addresses.
#pragma once

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace ompjit::lowering {

/// The rank of a Fortran descriptor's type; none for any other type.
std::optional<unsigned> descriptorRank(mlir::Type type);

/// The word at which a Fortran descriptor points to the table of its derived type, if it has one.
std::optional<unsigned> typeTableWord(mlir::Type descriptor);

/// Whether `type` is a pointer, or an aggregate with one inside.
bool holdsPointers(mlir::Type type);

/// The type of the elements of an array of any depth, or `type` itself.
mlir::Type innermostElement(mlir::Type type);

/// Where a member of a struct or array starts, and its type.
std::pair<int64_t, mlir::Type> memberOf(mlir::Type aggregate, int64_t index,
                                        const mlir::DataLayout &layout);

std::optional<int64_t> constantOf(mlir::Value value);

/// How many bytes `gep` adds to its base, if that is a constant.
std::optional<int64_t> constantOffset(mlir::LLVM::GEPOp gep, const mlir::DataLayout &layout);

/// The address that `pointer` is an offset from.
mlir::Value rootOf(mlir::Value pointer);

} // namespace ompjit::lowering
