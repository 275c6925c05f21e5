// Questions about `llvm` types and addresses.
#pragma once

#include "lowering/support/Descriptors.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace ompjit::lowering {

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
